/** @import { Tab } from "../reports/view.js" */
/** @import { Common } from "./queries.js" */
import { h } from "../lib/dom.js";
import { capitalize, formatNumber } from "../lib/format.js";
import { openReport } from "../reports/view.js";
import { openedRecords } from "./catalog/records.js";
import { listFor } from "./overview/lists.js";
import { TABS } from "./tabs.js";

/** @type {import("../shell/views.js").Open} */
export function open(root, signal) {
  openReport({ tabs: TABS, params: ["days", "status"], head, listFor, stores: [openedRecords] }, root, signal);
}

/** @param {Tab<Common>} chosen @param {Common | undefined} data */
function head(chosen, data) {
  const pending = data?.pending.length ?? 0;
  return h("nav.tabs", { "aria-label": "Teams" }, TABS.map((tab) =>
    h("a", { href: tab === TABS[0] ? "/teams" : `/teams?tab=${tab.name}`, "aria-current": tab === chosen },
      capitalize(tab.name),
      tab.name === "changes" && pending > 0 && h("span.pending", formatNumber(pending), h("span.unseen", " pending")))));
}
