// Weeks begin on Monday in the reader's time zone.

/** @import { Flow } from "../queries.js" */
import { dateRange } from "../../components/time.js";
import { DAY } from "../../reports/period.js";

const MIRRORED_DAYS = 90;

export function timeZone() {
  return Intl.DateTimeFormat().resolvedOptions().timeZone;
}

/** The first week is whole, and begins before the period unless a mirror would not usually reach so far. @param {string} since */
export function firstMonday(since) {
  const monday = mondayBefore(since);
  const isUsuallyMirrored = Date.now() - Date.parse(monday) <= MIRRORED_DAYS * DAY;
  return isUsuallyMirrored ? monday : mondayBefore(new Date(Date.parse(monday) + 8 * DAY).toISOString());
}

/** @param {string} time */
function mondayBefore(time) {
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
