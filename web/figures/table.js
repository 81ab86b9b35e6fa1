// These tables hold a chart's figures for the keyboard and for screen readers. A cell links to its items.

/** @import { Child } from "../lib/dom.js" */
/** @import { Durations } from "./queries.js" */
import { table } from "../components/controls.js";
import { showMoreHandler } from "../components/show-more.js";
import { h } from "../lib/dom.js";
import { formatNumber, timeSpan } from "../lib/format.js";
import { Store } from "../lib/store.js";
import { teamLabel } from "../teams/components.js";

/** These are the labels of the tables that show all their rows. */
export const expandedTables = new Store(/** @type {string[]} */ ([]));

/**
 * Rows beyond `limit` are not built until they are asked for, since there may be hundreds.
 * @template Row
 * @param {{label: string, headings: Child[], rows: Row[], limit?: number}} contents @param {(row: Row) => Child} render
 */
export function figureTable({ label, headings, rows, limit = 12 }, render) {
  const isLong = rows.length > limit + 2;
  const isExpanded = expandedTables.value.includes(label);
  const toggle = () => expandedTables.set(isExpanded ? expandedTables.value.filter((each) => each !== label) : [...expandedTables.value, label]);
  const onclick = isExpanded ? toggle : showMoreHandler(".figure-table", "tbody a", toggle);
  return h("div.figure-table", { key: label },
    table(label, headings, (isLong && !isExpanded ? rows.slice(0, limit) : rows).map(render)),
    isLong && h("button.plain", { onclick, "aria-expanded": isExpanded }, isExpanded ? "Show fewer" : `Show all ${formatNumber(rows.length)}`));
}

/** Without `href` there are no items to open. @param {string | false} href @param {Child[]} children */
export function cell(href, ...children) {
  return h("td", href ? h("a.cell", { href }, children) : h("span.cell.quiet", children));
}

/** @param {string} href @param {Durations} durations */
export function durationsCell(href, { count, p50Hours, p85Hours }) {
  return count ? cell(href, timeSpan(p50Hours), h("span.slow", h("span.unseen", ", 85th percentile "), timeSpan(p85Hours))) : cell(false, "–");
}

/** @param {{id: string, name: string} | null} team @param {{id: string}[]} names */
export function teamOrNone(team, names) {
  return team ? teamLabel(team, names) : h("span.inline", h("span.team-dot.none"), "No team");
}
