// The chord shows which teams' work touches which others'. The table has the same figures, for the keyboard.

/** @import { Pair } from "../../reports/chord-layout.js" */
/** @import { TeamName } from "../names.js" */
/** @import { Exchange, Overview } from "../queries.js" */
import { exportLink } from "../../components/export.js";
import { icon } from "../../components/icons.js";
import { h } from "../../lib/dom.js";
import { plural } from "../../lib/format.js";
import { chartHeader, collapseAfter, emptyNote } from "../../reports/blocks.js";
import { chord, pairId } from "../../reports/chord.js";
import { highlightOnHoverOrFocus } from "../../reports/highlight.js";
import { exchangeNotice, periodCovered } from "../../reports/range-notices.js";
import { sheetUrl } from "../../reports/sheet.js";
import { duplicateNotices } from "../catalog/duplicates.js";
import { teamColour, teamLabel } from "../components.js";

const PAIRS_SHOWN = 5;

/** @param {Overview} overview @param {string} since */
export function exchange({ exchange, names, duplicates, range }, since) {
  const pairs = exchange.toSorted((a, b) => b.items - a.items);
  const hint = "A ribbon points at the team that is touched";
  return h("section.box.chart", { key: "exchange", "aria-label": "Exchange" },
    chartHeader("Exchange", "A team’s items that link to another’s, or share a repository or project with them.",
      exportLink("the exchange", "teamExchange", { since })),
    exchangeNotice(range),
    duplicateNotices(duplicates.filter(({ id }) => pairs.some(({ from, to }) => id === from.id || id === to.id))),
    pairs.length
      ? [
        chord(pairs, { parties: "teams", noun: "item", hint, colour: (team) => teamColour(team, names), url }),
        h("div.figures", collapseAfter(pairs.map((pair) => row(pair, names)), PAIRS_SHOWN)),
      ]
      : emptyNote(`No team’s work touched another’s in ${periodCovered(range)}.`));
}

/** @param {Exchange} pair @param {TeamName[]} names */
function row(pair, names) {
  return h("a.figure.pair", { key: pairId(pair), href: url(pair), ...highlightOnHoverOrFocus(pairId(pair)) },
    h("span.inline", teamLabel(pair.from, names), icon("arrow", { tone: "quiet", label: "to" }), teamLabel(pair.to, names)),
    h("span.count", plural(pair.items, "item")));
}

/** @param {Pair} pair */
function url({ from, to }) {
  return sheetUrl({ items: "exchange", team: from.id, to: to.id });
}
