import { h } from "../lib/dom.js";
import { relative, shortDuration } from "../lib/format.js";

const HALF_A_YEAR = 183 * 86_400_000;

const exact = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const date = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const monthAndDay = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });
const minute = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const dayAndMinute = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });

/** The element keeps its own text current, so that no view redraws just because time passed. */
class RelativeTime extends HTMLElement {
  static observedAttributes = ["datetime", "data-since"];

  attributeChangedCallback() {
    this.title = [this.dataset.since, exact.format(this.#time)].filter(Boolean).join(" ");
    this.refresh();
  }

  get #time() {
    return new Date(this.getAttribute("datetime") ?? 0);
  }

  refresh() {
    const seconds = Math.max(60, (Date.now() - this.#time.getTime()) / 1000);
    const text = this.dataset.since ? shortDuration(seconds) : relative(this.#time);
    if (this.textContent !== text) this.textContent = text;
  }
}

customElements.define("relative-time", RelativeTime);
setInterval(() => {
  for (const each of document.querySelectorAll("relative-time")) {
    /** @type {RelativeTime} */ (each).refresh();
  }
}, 5000);

/** @param {string} datetime */
export function dateOnly(datetime) {
  return h("time", { datetime }, date.format(new Date(datetime)));
}

/** @param {string} datetime */
export function shortDate(datetime) {
  return monthAndDay.format(new Date(datetime));
}

/** Returns text such as `Jan 4 – 10`. `until` is the first moment that is left out. @param {string} since @param {string} until */
export function dateRange(since, until, { short = false } = {}) {
  const [start, end] = [Date.parse(since), Date.parse(until) - 1];
  // Across New Year, a range would name both years.
  if (short && new Date(start).getFullYear() !== new Date(end).getFullYear()) return `${monthAndDay.format(start)} – ${monthAndDay.format(end)}`;
  return (short ? monthAndDay : date).formatRange(Math.min(start, end), end);
}

/** The date is shown too, unless it is today's. @param {string} datetime */
export function timeOfDay(datetime) {
  const time = new Date(datetime);
  const today = time.toDateString() === new Date().toDateString();
  return h("time", { datetime }, (today ? clock : exact).format(time));
}

/** @param {string} datetime */
export function dayAndTime(datetime) {
  return h("time", { datetime }, formatDayAndTime(datetime));
}

/** Today's has no day, and one from long ago has its year in place of its time. @param {string} datetime */
export function formatDayAndTime(datetime) {
  const time = new Date(datetime);
  if (time.toDateString() === new Date().toDateString()) return minute.format(time);
  return (Date.now() - time.getTime() < HALF_A_YEAR ? dayAndMinute : date).format(time);
}

/** @param {string | null | undefined} datetime @param {string} [otherwise] */
export function relativeTime(datetime, otherwise = "never") {
  return datetime ? h("relative-time", { datetime }) : h("span.quiet", otherwise);
}

/** Shows how long something has lasted, such as `12d`. @param {string} datetime @param {string} since An example is `Blocked since`. */
export function elapsed(datetime, since) {
  return h("relative-time", { "data-since": since, datetime });
}

/** Returns how many days from today a date is, in the reader's zone. @param {string} day It is as in `2027-01-31`. */
export function daysUntil(day) {
  return Math.round((localDay(day).getTime() - new Date().setHours(0, 0, 0, 0)) / 86_400_000);
}

/** @param {string} day @param {{short?: boolean}} [options] */
export function calendarDay(day, { short } = {}) {
  return h("time", { datetime: day }, (short ? monthAndDay : date).format(localDay(day)));
}

/** Without a time, a date would be read as UTC, and be a day early in the Americas. @param {string} day */
function localDay(day) {
  return new Date(`${day}T00:00`);
}
