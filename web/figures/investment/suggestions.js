// Work that no rule matches is listed with the rules that would cover most of it.

/** @import { Theme } from "#graphql" */
/** @import { Investment, Suggestion } from "../queries.js" */
/** @import { Scope } from "../scope.js" */
import { mayEdit } from "../../api/workspace.js";
import { exportLink } from "../../components/export.js";
import { icon } from "../../components/icons.js";
import { h, submitHandler } from "../../lib/dom.js";
import { formatNumber, plural } from "../../lib/format.js";
import { chartHeader } from "../../reports/blocks.js";
import { itemsUrl } from "../scope.js";
import { conditionsOf } from "./conditions.js";
import { chosenEffort } from "./effort.js";
import { saveRules, themeSelect } from "./rules.js";

/** @param {Investment} data @param {Scope} scope */
export function suggestions(data, scope) {
  const { total, classified } = data.coverage;
  const lacking = total.units - classified.units;
  const about = lacking
    ? [h("a", { href: itemsUrl("EFFORT", scope, { theme: "unclassified" }) }, `${formatNumber(lacking)} of ${plural(total.units, "unit")}`),
      ` ${lacking === 1 ? "matches" : "match"} no rule. These rules would cover most.`]
    : "Work that matches no rule is never guessed at.";
  return h("section.box.chart", { key: "suggestions", "aria-label": "Unclassified work", tabindex: -1 },
    chartHeader("Unclassified work", about, lacking > 0 && exportLink("the suggested rules", "suggestedThemeRules", scope)),
    lacking ? data.suggestions.map((each) => row(each, data, scope)) : h("p.box-row", icon("check", { tone: "good" }), "Every finished unit has a theme."));
}

/** @param {Suggestion} suggestion @param {Investment} data @param {Scope} scope */
function row(suggestion, data, scope) {
  const { label, type, project, repo, units, classifiedUnits } = suggestion;
  const { field, describe } = chosenEffort();
  const name = label ?? type ?? project ?? repo;
  const onsubmit = submitHandler(({ theme }) =>
    saveRules(data, [...data.rules, { theme: /** @type {Theme} */ (theme), label, type, project, repo, titleContains: null }], "Added the rule"));
  return h("div.box-row.suggestion", { key: JSON.stringify([label, type, project, repo]) },
    h("a.grow", { href: itemsUrl("EFFORT", scope, { theme: "unclassified", label, type, project, scope: repo }) },
      h("span", conditionsOf(suggestion)),
      h("span.count", plural(units, "unit"), field !== "units" && ` · ${describe(suggestion[field])}`,
        classifiedUnits > 0 && [" · ", h("span", { "data-tone": "warn" }, `could overrule ${formatNumber(classifiedUnits)} more`)])),
    mayEdit() && h("form.adding", { onsubmit },
      themeSelect(`Theme for ${name}`),
      h("button", { "aria-label": `Add the rule for ${name}` }, "Add rule")));
}
