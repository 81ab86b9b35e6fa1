// Each tab of the Teams page loads its own data, and renders it.

/** @import { Tab } from "../reports/view.js" */
/** @import { Common, Overview } from "./queries.js" */
import { request } from "../api/client.js";
import { h } from "../lib/dom.js";
import { days, periodTabs, since } from "../reports/period.js";
import { periodNotice, rangeOf } from "../reports/range-notices.js";
import { route } from "../shell/router.js";
import { catalog } from "./catalog/catalog.js";
import { teamSheet } from "./catalog/team-sheet.js";
import { changes, chosenStatus } from "./changes.js";
import { coverage } from "./overview/coverage.js";
import { exchange } from "./overview/exchange.js";
import { quadrant } from "./overview/quadrant.js";
import { CATALOG, CHANGES, OVERVIEW, RULES } from "./queries.js";
import { rules } from "./rules.js";

/** @type {Tab<Common>[]} */
export const TABS = [
  {
    name: "overview",
    async load() {
      const [period, start] = [days(), since()];
      const data = await request(OVERVIEW, { since: start });
      return { data, render: () => overview(data, period, start) };
    },
  },
  {
    name: "catalog",
    async load() {
      const data = await request(CATALOG);
      function sheet() {
        const team = route.value.params.get("team");
        return team && teamSheet(team, data);
      }
      return { data, render: () => catalog(data), sheet };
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

/** @param {Overview} data @param {number} period This many days were chosen when `data` was requested. @param {string} start */
function overview(data, period, start) {
  const range = rangeOf(data.range, [...data.exchange, ...data.flow]);
  return [
    coverage(data),
    h("section.block", { "aria-label": "Flow" },
      h("div.spread", h("h2", "Flow"), periodTabs()),
      h("div.period", { "aria-busy": period !== days() },
        periodNotice(range),
        h("div.charts", exchange({ ...data, range }, start), quadrant({ ...data, range }, start)))),
  ];
}
