// Each tab of the Teams page loads its own data, and renders it.

/** @import { DataRange } from "../api/data-range.js" */
/** @import { Child } from "../lib/dom.js" */
/** @import { Common, Overview } from "./queries.js" */
import { request } from "../api/client.js";
import { h } from "../lib/dom.js";
import { catalog } from "./catalog/catalog.js";
import { teamSheet } from "./catalog/team-sheet.js";
import { changes, chosenStatus } from "./changes.js";
import { coverage } from "./overview/coverage.js";
import { exchange } from "./overview/exchange.js";
import { days, periodTabs, since } from "./overview/period.js";
import { quadrant } from "./overview/quadrant.js";
import { periodNotice } from "./overview/range-notices.js";
import { CATALOG, CHANGES, OVERVIEW, RULES } from "./queries.js";
import { rules } from "./rules.js";

/**
 * @typedef {object} Loaded
 * @property {Common & {range?: DataRange}} data Only a tab with a period has a range.
 * @property {() => Child} render
 * @property {(team: string) => Child} [teamSheet]
 */

/** @type {{name: string, load: () => Promise<Loaded>}[]} */
export const TABS = [
  {
    name: "overview",
    async load() {
      const period = days();
      const data = await request(OVERVIEW, { since: since() });
      return { data, render: () => overview(data, period) };
    },
  },
  {
    name: "catalog",
    async load() {
      const data = await request(CATALOG);
      return { data, render: () => catalog(data), teamSheet: (team) => teamSheet(team, data) };
    },
  },
  {
    name: "rules",
    async load() {
      const data = await request(RULES);
      return { data, render: () => rules(data) };
    },
  },
  {
    name: "changes",
    async load() {
      const data = await request(CHANGES, { status: chosenStatus() });
      return { data, render: () => changes(data) };
    },
  },
];

/** @param {Overview} data @param {number} period This many days were chosen when `data` was requested. */
function overview(data, period) {
  // A backfill can end between the reads of the figures and of the range. The figures then know best.
  const overtaken = data.range.complete && [...data.exchange, ...data.flow].some((each) => each.partial);
  const range = overtaken ? { ...data.range, complete: false, fetching: true } : data.range;
  return [
    coverage(data),
    h("section.block", { "aria-label": "Flow" },
      h("div.spread", h("h2", "Flow"), periodTabs()),
      h("div.period", { "aria-busy": period !== days() },
        periodNotice(range),
        h("div.charts", exchange({ ...data, range }), quadrant({ ...data, range })))),
  ];
}
