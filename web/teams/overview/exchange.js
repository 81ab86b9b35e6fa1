// The chord shows which teams' work touches which others'. The table has the same figures, for the keyboard.

/** @import { TeamName } from "../names.js" */
/** @import { Exchange, Overview } from "../queries.js" */
import { icon } from "../../components/icons.js";
import { h } from "../../lib/dom.js";
import { formatNumber, plural } from "../../lib/format.js";
import { Store } from "../../lib/store.js";
import { navigate } from "../../shell/router.js";
import { duplicateNotices } from "../catalog/duplicates.js";
import { collapseAfter, emptyNote, teamColour, teamLabel } from "../components.js";
import { sheetUrl } from "../sheet.js";
import { layOut, weight } from "./chord-layout.js";
import { exchangeNotice, periodCovered } from "./range-notices.js";

const TEAMS_DRAWN = 10;
const PAIRS_SHOWN = 5;

/** This names the team, or the pair, under the pointer or the focus. */
export const highlighted = new Store("");

/** @param {Overview} overview */
export function exchange({ exchange, names, duplicates, range }) {
  const pairs = exchange.toSorted((a, b) => b.items - a.items);
  return h("section.box.chart", { key: "exchange", "aria-label": "Exchange" },
    h("header", h("h3", "Exchange"), h("p.quiet", "A team’s items that link to another’s, or share a repository or project with them.")),
    exchangeNotice(range),
    duplicateNotices(duplicates.filter(({ id }) => pairs.some(({ from, to }) => id === from.id || id === to.id))),
    pairs.length
      ? [chord(pairs, names), h("div.figures", collapseAfter(pairs.map((pair) => row(pair, names)), PAIRS_SHOWN))]
      : emptyNote(`No team’s work touched another’s in ${periodCovered(range)}.`));
}

/** @param {Exchange[]} pairs The largest must come first. @param {TeamName[]} names */
function chord(pairs, names) {
  const drawn = amongBusiestTeams(pairs);
  const { arcs, ribbons } = layOut(drawn);
  const label = `Chord diagram of ${plural(arcs.length, "team")}. Its figures are listed below.`;
  return h("div.chord-frame",
    h("div.chord", { role: "img", "aria-label": label },
      h("svg", { viewBox: "-100 -100 200 200" },
        ribbons.map(({ pair, path }) => h("path.ribbon", {
          key: identity(pair),
          d: path,
          class: emphasis(pair),
          style: teamColour(pair.from, names),
          onclick: () => navigate(url(pair)),
          ...highlightHandlers(identity(pair)),
        })),
        arcs.map(({ team, path }) => h("path.arc", { key: team.id, d: path, style: teamColour(team, names), ...highlightHandlers(team.id) }))),
      arcs.map(({ team, middle }) => h("bdi.chord-name.clip", {
        key: team.id,
        title: team.name,
        style: { "--x": Math.sin(middle).toFixed(3), "--y": (-Math.cos(middle)).toFixed(3) },
        ...highlightHandlers(team.id),
      }, team.name))),
    h("p.caption.quiet.clip", caption(pairs, drawn, arcs.length)));
}

/** @param {Exchange[]} pairs @param {Exchange[]} drawn @param {number} teams */
function caption(pairs, drawn, teams) {
  const pair = pairs.find((each) => identity(each) === highlighted.value);
  if (pair) return [h("bdi", pair.from.name), " → ", h("bdi", pair.to.name), `: ${plural(pair.items, "item")}`];
  const team = pairs.flatMap(({ from, to }) => [from, to]).find(({ id }) => id === highlighted.value);
  if (team) return [h("bdi", team.name), `: ${formatNumber(weight(team, pairs))} in and out`];
  return drawn.length < pairs.length ? `The ${teams} teams that exchange most` : "A ribbon points at the team that is touched";
}

/** @param {Exchange[]} pairs The largest must come first. */
function amongBusiestTeams(pairs) {
  const teams = new Set();
  return pairs.filter(({ from, to }) => {
    const fits = teams.size + Number(!teams.has(from.id)) + Number(!teams.has(to.id)) <= TEAMS_DRAWN;
    return fits && teams.add(from.id).add(to.id);
  });
}

/** @param {Exchange} pair @param {TeamName[]} names */
function row(pair, names) {
  return h("a.figure.pair", { key: identity(pair), href: url(pair), ...highlightHandlers(identity(pair)) },
    h("span.inline", teamLabel(pair.from, names), icon("arrow", { tone: "quiet", label: "to" }), teamLabel(pair.to, names)),
    h("span.count", plural(pair.items, "item")));
}

/** @param {Exchange} pair */
function emphasis(pair) {
  if (!highlighted.value) return null;
  return [identity(pair), pair.from.id, pair.to.id].includes(highlighted.value) ? "lit" : "dimmed";
}

/** @param {string} subject */
function highlightHandlers(subject) {
  const [enter, leave] = [() => highlighted.set(subject), () => highlighted.set("")];
  return { onpointerenter: enter, onpointerleave: leave, onfocus: enter, onblur: leave };
}

/** @param {Exchange} pair */
function identity({ from, to }) {
  return `${from.id} ${to.id}`;
}

/** @param {Exchange} pair */
function url({ from, to }) {
  return sheetUrl({ items: "exchange", team: from.id, to: to.id });
}
