// This is the geometry of a directed chord diagram. Angles run clockwise from the top; the ring's radius is 100.

const RING = 100;
const RING_INSIDE = 94;
const RIBBON = 92;
const ARROW_BASE = 84;
const GAP = 0.07;
/** This angle leaves room for a small party's name. */
const SMALLEST_SLOT = 0.3;

/**
 * @typedef {[start: number, end: number]} Span
 * @typedef {{id: string, name: string}} Party A party is a team or a repository.
 * @typedef {{from: Party, to: Party, items: number}} Pair
 */

/** @param {Pair[]} pairs There must be at least one, among at most a dozen parties. */
export function layOut(pairs) {
  const parties = [...new Map(pairs.flatMap(({ from, to }) => [[from.id, from], [to.id, to]])).values()]
    .sort((a, b) => a.name.localeCompare(b.name) || a.id.localeCompare(b.id));
  const place = (/** @type {Party} */ party) => parties.findIndex(({ id }) => id === party.id);
  const total = 2 * pairs.reduce((sum, { items }) => sum + items, 0);
  const margins = parties.map((party) => Math.max(GAP, SMALLEST_SLOT - (Math.PI * weight(party, pairs)) / total));
  const perItem = (2 * Math.PI - margins.reduce((sum, each) => sum + each)) / total;

  const ribbons = pairs.map((pair) => ({ pair, from: /** @type {Span} */ ([0, 0]), to: /** @type {Span} */ ([0, 0]) }));
  let angle = 0;
  const arcs = parties.map((party, index) => {
    const start = (angle += margins[index] / 2);
    // The farthest partner clockwise comes first, so that a party's ribbons do not cross each other.
    const ends = ribbons.flatMap(({ pair, from, to }) => [
      { own: pair.from, other: pair.to, span: from, items: pair.items, order: 0 },
      { own: pair.to, other: pair.from, span: to, items: pair.items, order: 0.5 },
    ]).filter(({ own }) => own.id === party.id);
    const distance = (/** @type {typeof ends[0]} */ end) => ((place(end.other) - index + parties.length) % parties.length) + end.order;
    for (const { span, items } of ends.sort((a, b) => distance(b) - distance(a))) {
      span[0] = angle;
      span[1] = angle += items * perItem;
    }
    const end = angle;
    angle += margins[index] / 2;
    return { party, middle: (start + end) / 2, path: band([start, end]) };
  });
  return { arcs, ribbons: ribbons.map(({ pair, from, to }) => ({ pair, path: ribbon(from, to) })) };
}

/** Counts the items that a party sends and receives. @param {Party} party @param {Pair[]} pairs */
export function weight({ id }, pairs) {
  return pairs.reduce((sum, { from, to, items }) => sum + (from.id === id || to.id === id ? items : 0), 0);
}

/** @param {Span} span */
function band([start, end]) {
  return `M${at(RING, start)}${arc(RING, start, end)}L${at(RING_INSIDE, end)}${arc(RING_INSIDE, end, start)}Z`;
}

/** A ribbon is flat where it leaves, and pointed where it arrives. @param {Span} from @param {Span} to */
function ribbon([start, end], [left, right]) {
  const arrow = `${at(ARROW_BASE, left)}L${at(RIBBON, (left + right) / 2)}L${at(ARROW_BASE, right)}`;
  return `M${at(RIBBON, start)}${arc(RIBBON, start, end)}Q0,0 ${arrow}Q0,0 ${at(RIBBON, start)}Z`;
}

/** @param {number} radius @param {number} from @param {number} to */
function arc(radius, from, to) {
  return `A${radius},${radius} 0 ${Number(Math.abs(to - from) > Math.PI)} ${Number(to > from)} ${at(radius, to)}`;
}

/** @param {number} radius @param {number} angle */
function at(radius, angle) {
  return `${(radius * Math.sin(angle)).toFixed(2)},${(-radius * Math.cos(angle)).toFixed(2)}`;
}
