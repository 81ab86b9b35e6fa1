/** @import { Tab } from "../reports/view.js" */
/** @import { Common } from "./queries.js" */
import { h } from "../lib/dom.js";
import { capitalize } from "../lib/format.js";
import { periodTabs } from "../reports/period.js";
import { sheetUrl } from "../reports/sheet.js";
import { openReport } from "../reports/view.js";
import { editedRule } from "./investment/rules.js";
import { listFor } from "./lists.js";
import { teamMenu } from "./scope.js";
import { expandedTables } from "./table.js";
import { TABS } from "./tabs.js";

/** @type {import("../shell/views.js").Open} */
export function open(root, signal) {
  editedRule.set("");
  openReport({ tabs: TABS, params: ["days", "team"], head, listFor, stores: [expandedTables, editedRule] }, root, signal);
}

/** @param {Tab<Common>} chosen @param {Common | undefined} data */
function head(chosen, data) {
  return [
    h("nav.tabs", { "aria-label": "Figures" }, TABS.map((tab) =>
      h("a", { href: sheetUrl({ tab: tab === TABS[0] ? null : tab.name }), "aria-current": tab === chosen }, capitalize(tab.name)))),
    h("div.report-scope", teamMenu(data?.names ?? []), periodTabs()),
  ];
}
