/** @import { Investment } from "../queries.js" */
/** @import { Scope } from "../scope.js" */
import { exportLink } from "../../components/export.js";
import { h } from "../../lib/dom.js";
import { plural } from "../../lib/format.js";
import { emptyNote, section } from "../../reports/blocks.js";
import { periodCovered } from "../../reports/range-notices.js";
import { chosenEffort, effortTabs } from "./effort.js";
import { repoFlow } from "./repo-flow.js";
import { themeRules } from "./rules.js";
import { sankey } from "./sankey.js";
import { REPOS, TEAMS } from "./sides.js";
import { suggestions } from "./suggestions.js";
import { summary } from "./summary.js";
import { themeTable } from "./theme-table.js";

/** @param {Investment} data @param {Scope} scope */
export function investment(data, scope) {
  const hasWork = data.flows.length > 0;
  return [
    section("Where the effort went", hasWork && [effortTabs(), exportLink("the investment", "investment", scope)],
      hasWork ? allocation(data, scope) : h("div.box.chart", emptyNote(`${scope.team ? "This team finished no work" : "No work was finished"} in ${periodCovered(data.range)}.`))),
    section("Themes", null, h("div.charts.unequal", hasWork && suggestions(data, scope), themeRules(data))),
    hasWork && repoFlow(data, scope),
  ];
}

/** @param {Investment} data @param {Scope} scope */
function allocation(data, scope) {
  const effort = chosenEffort();
  const { total } = data.coverage;
  return [
    h("div.box.allocation",
      data.flows.some((flow) => flow[effort.field] > 0)
        ? sankey(data.flows, effort, scope)
        : emptyNote(`The ${plural(total.units, "finished unit")} had no ${effort.title.toLowerCase()}. Choose another measure.`),
      summary(data, effort, scope)),
    [TEAMS, REPOS].map((side) => themeTable(data, side, effort, scope)),
  ];
}
