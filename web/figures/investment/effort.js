// Effort is measured in one of three ways, and the URL says which.

/** @import { EffortTotals } from "../queries.js" */
import { h } from "../../lib/dom.js";
import { formatNumber, plural } from "../../lib/format.js";
import { route, urlWith } from "../../shell/router.js";

/**
 * @typedef {object} Effort
 * @property {string | null} param
 * @property {keyof EffortTotals} field
 * @property {string} title
 * @property {(value: number) => string} describe
 */

/** @type {Effort[]} */
const EFFORTS = [
  { param: null, field: "changedLines", title: "Changed lines", describe: (value) => plural(value, "line") },
  { param: "hours", field: "activeHours", title: "Active hours", describe: hours },
  { param: "units", field: "units", title: "Units", describe: (value) => plural(value, "unit") },
];

export function chosenEffort() {
  return EFFORTS.find(({ param }) => param === route.value.params.get("effort")) ?? EFFORTS[0];
}

export function effortTabs() {
  return h("nav.tabs.small", { "aria-label": "Effort" }, EFFORTS.map((each) =>
    h("a", { href: urlWith({ effort: each.param }), "aria-current": each === chosenEffort() }, each.title)));
}

/** Rounding never turns some effort into none. @param {number} value */
export function amount(value) {
  return value > 0 && value < 1 ? "<1" : formatNumber(Math.round(value));
}

/** @param {number} value */
export function hours(value) {
  return `${amount(value)} h`;
}
