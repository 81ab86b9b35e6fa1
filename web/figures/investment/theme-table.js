// This table has a row for each team or repository, and so every band on one side of the Sankey.

/** @import { Investment } from "../queries.js" */
/** @import { Scope } from "../scope.js" */
/** @import { Effort } from "./effort.js" */
/** @import { Member, Side } from "./sides.js" */
import { h } from "../../lib/dom.js";
import { itemsUrl } from "../scope.js";
import { cell, figureTable } from "../table.js";
import { themeLabel, THEMES } from "../themes.js";
import { amount } from "./effort.js";
import { membersOf } from "./sides.js";

/** @param {Investment} data @param {Side} side @param {Effort} effort @param {Scope} scope */
export function themeTable({ flows }, side, effort, scope) {
  const members = membersOf(flows, side, effort.field);
  const largest = Math.max(...members.map(({ total }) => total));
  /** @param {Member} member */
  function row({ id, name, total, byTheme }) {
    const url = (/** @type {string | null} */ theme) => itemsUrl("EFFORT", scope, { [side.name]: id, theme });
    return h("tr", { key: id ?? "" },
      h("th", { scope: "row" }, h("bdi.row-name", { class: id === null && "quiet" }, name)),
      cell(url(null),
        h("span.stack.wide-only", THEMES.map((theme) => Boolean(byTheme[theme]) &&
          h("span", { "data-work-theme": theme, style: { width: `${(100 * Number(byTheme[theme])) / largest}%` } }))),
        h("strong.total", amount(total))),
      THEMES.map((theme) => {
        const value = byTheme[theme];
        return value === undefined ? cell(false, "–") : cell(url(theme.toLowerCase()), amount(value));
      }));
  }
  const headings = [side.title, effort.title, ...THEMES.map(themeLabel)];
  return h("div.by-theme", { key: side.name }, figureTable({ label: `Effort by ${side.title.toLowerCase()} and theme`, headings, rows: members, limit: 6 }, row));
}
