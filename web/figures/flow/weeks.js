// Weeks begin on Monday in the reader's time zone.

/** @import { Flow } from "../queries.js" */
import { dateRange } from "../../components/time.js";

export function timeZone() {
  return Intl.DateTimeFormat().resolvedOptions().timeZone;
}

/** Returns the start of the week that holds a time, so that the first week is whole. @param {string} time */
export function mondayBefore(time) {
  const day = new Date(time);
  return new Date(day.getFullYear(), day.getMonth(), day.getDate() - ((day.getDay() + 6) % 7)).toISOString();
}

/** @param {Flow} week */
export function isCutShort({ since, until }) {
  return mondayBefore(since) === mondayBefore(until);
}

/** Says why a week cannot be compared with the others, if it cannot. @param {Flow} week */
export function caveat(week) {
  return week.partial ? "partly mirrored" : isCutShort(week) && "so far";
}

/** @param {Flow} week */
export function weekName({ since, until }) {
  return dateRange(since, until, { short: true });
}
