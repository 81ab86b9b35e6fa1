// "Other" in the Sankey opens this sheet, which unfolds it. Each row leads to its items.

/** @import { Investment } from "../queries.js" */
/** @import { Scope } from "../scope.js" */
/** @import { Side } from "./sides.js" */
import { h } from "../../lib/dom.js";
import { humanize } from "../../lib/format.js";
import { emptyNote } from "../../reports/blocks.js";
import { sheet, sheetUrl } from "../../reports/sheet.js";
import { route } from "../../shell/router.js";
import { itemsUrl } from "../scope.js";
import { THEMES } from "../themes.js";
import { chosenEffort } from "./effort.js";
import { folded, membersOf, REPOS, TEAMS } from "./sides.js";

/** @param {Side} side @param {string | null | undefined} theme */
export function foldedUrl(side, theme) {
  return sheetUrl({ other: side.name, theme: theme ?? null });
}

/** @param {Investment} data @param {Scope} scope */
export function foldedSheet({ flows }, scope) {
  const { params } = route.value;
  const side = [TEAMS, REPOS].find(({ name }) => name === params.get("other"));
  if (!side) return null;
  const theme = THEMES.find((each) => each === params.get("theme")?.toUpperCase());
  const effort = chosenEffort();
  const rows = folded(membersOf(flows, side, effort.field), side)
    .map(({ id, name, total, byTheme }) => ({ id, name, value: theme ? byTheme[theme] ?? 0 : total }))
    .filter(({ value }) => value > 0)
    .sort((a, b) => b.value - a.value);
  return sheet(`Other ${side.several}${theme ? ` · ${humanize(theme)}` : ""}`,
    rows.length
      ? h("div.folded", rows.map(({ id, name, value }) =>
        h("a.figure", { key: id, href: itemsUrl("EFFORT", scope, { [side.name]: id, theme: theme?.toLowerCase() ?? null }) },
          h("bdi.clip", name), h("span.count", effort.describe(value)))))
      : emptyNote("The diagram shows each of them by name."));
}
