// Beside the Sankey stand its total, each theme's share, and how much of the work it can place.

/** @import { Investment } from "../queries.js" */
/** @import { Scope } from "../scope.js" */
/** @import { Effort } from "./effort.js" */
import { h } from "../../lib/dom.js";
import { formatNumber, plural, share, sum } from "../../lib/format.js";
import { meter } from "../../reports/blocks.js";
import { highlightOnHoverOrFocus } from "../../reports/highlight.js";
import { itemsUrl } from "../scope.js";
import { themeLabel, THEMES } from "../themes.js";
import { amount } from "./effort.js";
import { nodeId } from "./sankey.js";

/** @param {Investment} data @param {Effort} effort @param {Scope} scope */
export function summary(data, effort, scope) {
  const { field, title } = effort;
  const { total } = data.coverage;
  return h("div.allocation-summary",
    h("div",
      h("a.headline", { href: itemsUrl("EFFORT", scope) }, h("strong", amount(total[field])), " ",
        h("span.quiet", field === "units" ? `finished unit${total.units === 1 ? "" : "s"}` : `${title.toLowerCase()} in ${plural(total.units, "unit")}`)),
      h("div.meters", THEMES.map((theme) => {
        const own = data.flows.filter((flow) => flow.theme === theme);
        const value = sum(own, field);
        return meter({
          key: theme,
          title: themeLabel(theme),
          fraction: total[field] && value / total[field],
          figure: share(value, total[field]),
          href: own.length > 0 && itemsUrl("EFFORT", scope, { theme: theme.toLowerCase() }),
          props: { "data-work-theme": theme, ...highlightOnHoverOrFocus(nodeId("theme", theme)) },
        });
      }))),
    coverage(data, effort, scope));
}

/** @param {Investment} data @param {Effort} effort @param {Scope} scope */
function coverage({ coverage, flows }, { field, title, describe }, scope) {
  const { total, withTeam } = coverage;
  const teamless = total.units - withTeam.units;
  const unmeasured = { changedLines: coverage.unitsWithoutLines, activeHours: coverage.unitsWithoutHours, units: 0 }[field];
  const withoutPulls = sum(flows.filter(({ repo }) => repo === null), "units");
  const noTeam = itemsUrl("EFFORT", scope, { team: null });
  return h("div", { role: "group", "aria-label": "Team coverage" },
    h("h3", "Team coverage"),
    total[field] > 0 && [
      h("p.headline", h("strong", share(withTeam[field], total[field])), " ", h("span.quiet", "of the effort has a team")),
      h("span.meter-track", withTeam[field] > 0 && h("span.fill", { style: { width: `${(100 * withTeam[field]) / total[field]}%` } })),
    ],
    teamless > 0 && h("p.quiet", h("a", { href: noTeam }, plural(teamless, "unit")),
      field !== "units" && ` with ${describe(total[field] - withTeam[field])}`, ` ${teamless === 1 ? "has" : "have"} none. The `,
      h("a", { href: "/teams" }, "Teams page"), " says what would help."),
    unmeasured > 0 && h("p.quiet",
      `${formatNumber(unmeasured)} of ${plural(total.units, "unit")} ${unmeasured === 1 ? "has" : "have"} no ${title.toLowerCase()}, and so no width in the diagram.`,
      field === "changedLines" && withoutPulls > 0 &&
        [" Of those, ", h("a", { href: itemsUrl("EFFORT", scope, { repo: null }) }, `${formatNumber(withoutPulls)} had no pull request`), "."]));
}
