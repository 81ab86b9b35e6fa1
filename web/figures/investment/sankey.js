// The Sankey shows effort from team to theme to repository. The tables below it have the same figures.

/** @import { Theme } from "#graphql" */
/** @import { InvestmentFlow } from "../queries.js" */
/** @import { Part, Scope } from "../scope.js" */
/** @import { Effort } from "./effort.js" */
/** @import { Band, Node } from "./sankey-layout.js" */
/** @import { Side } from "./sides.js" */
import { shortKey } from "../../components/item-link.js";
import { h } from "../../lib/dom.js";
import { formatNumber, humanize, share, sum } from "../../lib/format.js";
import { highlighted, highlightOnHover } from "../../reports/highlight.js";
import { navigate } from "../../shell/router.js";
import { itemsUrl } from "../scope.js";
import { THEMES } from "../themes.js";
import { foldedUrl } from "./folded-sheet.js";
import { layOut } from "./sankey-layout.js";
import { folded, membersOf, REPOS, TEAMS } from "./sides.js";

const LEAST_HEIGHT = 420;
const HEIGHT_OF_A_NODE = 44;
const SIDE_GAP = 12;
/** A theme's name stands in the gap above it. */
const THEME_GAP = 26;
const THINNEST_BAND = 1;

/**
 * @typedef {object} Subject A subject is what a node stands for.
 * @property {string} name
 * @property {string} [shortName]
 * @property {Part} part
 * @property {Side} [foldedSide] The node stands for this side's small members.
 * @property {boolean} [isRest] It is no one team or repository.
 */

/** Highlighting this lights the work that passes through a node. @param {"team" | "theme" | "repo"} kind @param {string | null} id */
export function nodeId(kind, id) {
  return `${kind}:${id ?? ""}`;
}

/** @param {InvestmentFlow[]} flows At least one must have some effort. @param {Effort} effort @param {Scope} scope */
export function sankey(flows, effort, scope) {
  const [teams, repos] = [TEAMS, REPOS].map((side) => sideColumn(flows, side, effort));
  /** @type {Map<string, Subject>} */
  const themes = new Map(THEMES.map((theme) => [nodeId("theme", theme), { name: humanize(theme), part: { theme: theme.toLowerCase() } }]));
  const routes = flows.filter((flow) => flow[effort.field] > 0).map((flow) => (
    { path: [teams.nodeOf(flow), nodeId("theme", flow.theme), repos.nodeOf(flow)], value: flow[effort.field] }));
  const height = Math.max(LEAST_HEIGHT, HEIGHT_OF_A_NODE * Math.max(teams.subjects.size, repos.subjects.size));
  const { nodes, bands } = layOut(routes, [
    { ids: [...teams.subjects.keys()], gap: SIDE_GAP },
    { ids: [...themes.keys()], gap: THEME_GAP },
    { ids: [...repos.subjects.keys()], gap: SIDE_GAP },
  ], height);

  const subjects = new Map([...teams.subjects, ...themes, ...repos.subjects]);
  const subject = (/** @type {string} */ id) => /** @type {Subject} */ (subjects.get(id));
  const total = sum(routes, "value");
  const litIds = highlighted.value.split("\n");
  const lit = routes.filter(({ path }) => litIds.every((id) => path.includes(id)));
  const litValue = (/** @type {string[]} */ ...ids) => sum(lit.filter(({ path }) => ids.every((id) => path.includes(id))), "value");
  /** @param {string[]} ids */
  const handlers = (...ids) => ({ onclick: () => navigate(url(ids.map(subject), scope)), ...highlightOnHover(ids.join("\n")) });

  /** @param {Node} node */
  function drawNode({ id, column, value, top, height }) {
    const { name, shortName, isRest } = subject(id);
    return h("div.sankey-node", {
      key: id,
      class: [isRest && "rest-node", lit.length > 0 && !litValue(id) && "unlit"].filter(Boolean).join(" "),
      "data-column": column,
      "data-work-theme": column === 1 && themeOf(id),
      style: { top: `${top}px`, height: `${Math.max(2, height)}px` },
      ...handlers(id),
    }, h("span.sankey-name", { title: name }, h("bdi", shortName ?? name), h("span.count", share(value, total))));
  }

  return h("div.sankey-frame",
    h("div.sankey", { role: "img", "aria-label": "Sankey diagram from team to theme to repository. Its figures are in the tables below.", style: { height: `${height}px` } },
      h("svg", { key: "bands", viewBox: `0 0 200 ${height}`, preserveAspectRatio: "none", class: lit.length > 0 && "has-lit" },
        bands.map((band) => h("path.band", { ...bandProps(band, 1), ...handlers(band.from, band.to) })),
        // Only the highlighted work's part of each band is lit, which follows it through its themes.
        h("g", bands.map((band) => {
          const part = litValue(band.from, band.to) / band.value;
          return part > 0 && h("path.lit-band", bandProps(band, part));
        }))),
      nodes.map(drawNode)),
    h("p.caption.quiet.clip", lit.length
      ? [litIds.map((id, index) => [index > 0 && " → ", h("bdi", subject(id).name)]), `: ${effort.describe(litValue())}, ${share(litValue(), total)}`]
      : "Choose a name or a band to list its work"));
}

/** @param {InvestmentFlow[]} flows @param {Side} side @param {Effort} effort */
function sideColumn(flows, side, effort) {
  const members = membersOf(flows, side, effort.field).filter(({ total }) => total > 0);
  const small = new Set(folded(members, side).map(({ id }) => id));
  const idOf = (/** @type {string | null} */ id) => (small.has(id) ? `other:${side.name}` : nodeId(side.name, id));
  const shortNames = members.map(({ name }) => shortKey(name));
  const mayShorten = side === REPOS && new Set(shortNames).size === members.length;
  /** @type {Map<string, Subject>} */
  const subjects = new Map(members.map(({ id, name }, index) => [idOf(id), small.has(id)
    ? { name: `Other (${formatNumber(small.size)})`, part: {}, foldedSide: side, isRest: true }
    : { name, shortName: mayShorten ? shortNames[index] : name, part: { [side.name]: id }, isRest: id === null }]));
  return { subjects, nodeOf: (/** @type {InvestmentFlow} */ flow) => idOf(side.of(flow)?.id ?? null) };
}

/** @param {Subject[]} subjects @param {Scope} scope */
function url(subjects, scope) {
  /** @type {Part} */
  const part = Object.assign({}, ...subjects.map((each) => each.part));
  const side = subjects.find((each) => each.foldedSide)?.foldedSide;
  return side ? foldedUrl(side, part.theme) : itemsUrl("EFFORT", scope, part);
}

/** @param {string} id */
function themeOf(id) {
  return /** @type {Theme} */ (id.slice("theme:".length));
}

/** @param {Band} band @param {number} part This much of its width is drawn. */
function bandProps({ from, to, column, start, end, height }, part) {
  const [left, middle, right] = [0, 50, 100].map((x) => x + 100 * column);
  const width = Math.max(THINNEST_BAND, height * part);
  const [a, b, c, d] = [start, end, end + width, start + width].map((y) => y.toFixed(1));
  return {
    key: `${from} ${to}`,
    d: `M${left},${a}C${middle},${a} ${middle},${b} ${right},${b}V${c}C${middle},${c} ${middle},${d} ${left},${d}Z`,
    "data-work-theme": themeOf(column ? from : to),
  };
}
