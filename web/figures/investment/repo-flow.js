// The chord shows which repositories share a team's work. The table has the same figures, for the keyboard.

/** @import { Pair } from "../../reports/chord-layout.js" */
/** @import { Investment } from "../queries.js" */
/** @import { Scope } from "../scope.js" */
import { exportLink } from "../../components/export.js";
import { shortKey } from "../../components/item-link.js";
import { h } from "../../lib/dom.js";
import { formatNumber } from "../../lib/format.js";
import { chartHeader, emptyNote, section } from "../../reports/blocks.js";
import { chord, pairId } from "../../reports/chord.js";
import { highlightOnHover } from "../../reports/highlight.js";
import { periodCovered } from "../../reports/range-notices.js";
import { teamColour, teamLabel } from "../../teams/components.js";
import { itemsUrl } from "../scope.js";
import { cell, figureTable } from "../table.js";

/** @param {Investment} data @param {Scope} scope */
export function repoFlow({ repoFlow, range }, scope) {
  const ids = [...new Set(repoFlow.flatMap(({ from, to }) => [from, to]))].sort();
  const mayShorten = new Set(ids.map(shortKey)).size === ids.length;
  const party = (/** @type {string} */ id) => ({ id, name: mayShorten ? shortKey(id) : id });
  const repos = ids.map(party);
  const pairs = repoFlow.map(({ from, to, units, sharedUnits }) => ({ from: party(from), to: party(to), items: units, sharedUnits }))
    .sort((a, b) => b.items - a.items);
  /** @param {Pair} pair @param {"REPO_FLOW" | "SHARED_UNITS"} measure */
  const url = ({ from, to }, measure = "REPO_FLOW") => itemsUrl(measure, scope, { repo: from.id, to: to.id });
  /** @param {typeof pairs[number]} pair */
  function row(pair) {
    return h("tr", { key: pairId(pair), ...highlightOnHover(pairId(pair)) },
      [pair.from, pair.to].map((repo) => h("th", { scope: "row", title: repo.id }, teamLabel(repo, repos))),
      cell(url(pair), formatNumber(pair.items)),
      cell(pair.sharedUnits > 0 && url(pair, "SHARED_UNITS"), formatNumber(pair.sharedUnits)));
  }
  const hint = "A ribbon points at where the team also worked";
  return section("Between repositories", null,
    h("div.box.chart",
      chartHeader("Repositories that share a team’s work",
        "Units merged in one repository by teams that also finished work in the other, among the ten busiest.",
        pairs.length > 0 && exportLink("the flow between repositories", "repoFlow", scope)),
      pairs.length
        ? h("div.repo-flow",
          chord(pairs, { parties: "repositories", noun: "unit", hint, colour: (repo) => teamColour(repo, repos), url }),
          figureTable({ label: "Flow between repositories", headings: ["From", "To", "Units", "In both"], rows: pairs, limit: 8 }, row))
        : emptyNote(`No team finished work in two of the busiest repositories in ${periodCovered(range)}.`)));
}
