// This is the geometry of a Sankey diagram. Heights are in pixels, and the drawing decides the widths.

/** A node has at least this much room, for its name. */
const SMALLEST_SLOT = 16;
const WIDEST_GAP = 40;

/**
 * @typedef {{path: string[], value: number}} Route It passes one node of each column. Ids differ across columns.
 * @typedef {{ids: string[], gap: number}} Column The ids are in order from the top, and `gap` is the least between two.
 * @typedef {{id: string, column: number, value: number, top: number, height: number}} Node
 * @typedef {{from: string, to: string, column: number, value: number, start: number, end: number, height: number}} Band
 *   Its upper edge leaves `from`, in `column`, at `start`, and reaches `to` at `end`.
 */

/**
 * One scale serves every column, so a band is as wide where it arrives as where it leaves.
 * @param {Route[]} routes Each value must be above zero.
 * @param {Column[]} columns A node that no route passes is left out.
 * @param {number} height It must have room for each column's smallest slots and gaps.
 */
export function layOut(routes, columns, height) {
  /** @type {Map<string, number>} */
  const values = new Map();
  for (const { path, value } of routes) for (const id of path) values.set(id, (values.get(id) ?? 0) + value);
  const stacks = columns.map(({ ids, gap }) => ({ gap, members: ids.filter((id) => values.has(id)).map((id) => ({ id, value: Number(values.get(id)) })) }));
  const scale = Math.min(...stacks.map(({ members, gap }) => largestScale(members, height - gap * (members.length - 1))));

  const nodes = stacks.flatMap(({ members }, column) => {
    const slots = members.map(({ value }) => Math.max(SMALLEST_SLOT, value * scale));
    const spare = height - slots.reduce((sum, slot) => sum + slot, 0);
    const gap = Math.min(WIDEST_GAP, spare / Math.max(1, slots.length - 1));
    let top = (spare - gap * (slots.length - 1)) / 2;
    return members.map(({ id, value }, index) => {
      const node = { id, column, value, top: top + (slots[index] - value * scale) / 2, height: value * scale };
      top += slots[index] + gap;
      return node;
    });
  });
  return { nodes, bands: bandsBetween(nodes, routes, scale) };
}

/** Small nodes take more room than their share, which leaves less for the others. @param {{value: number}[]} members @param {number} room */
function largestScale(members, room) {
  const values = members.map(({ value }) => value).sort((a, b) => a - b);
  let rest = values.reduce((sum, value) => sum + value, 0);
  for (const value of values.slice(0, -1)) {
    if ((value * room) / rest >= SMALLEST_SLOT) break;
    room -= SMALLEST_SLOT;
    rest -= value;
  }
  return room / rest;
}

/**
 * A node's bands are stacked in the order of their other ends, so that they do not cross each other.
 * @param {Node[]} nodes @param {Route[]} routes @param {number} scale @returns {Band[]}
 */
function bandsBetween(nodes, routes, scale) {
  const steps = routes.flatMap(({ path, value }) => path.slice(1).map((to, column) => ({ from: path[column], to, value })));
  const leaving = Map.groupBy(steps, ({ from }) => from);
  const filled = new Map(nodes.map(({ id, top }) => [id, top]));
  return nodes.flatMap(({ id: from, column, top }) => {
    const arriving = Map.groupBy(leaving.get(from) ?? [], ({ to }) => to);
    let start = top;
    return nodes.filter(({ id }) => arriving.has(id)).map(({ id: to }) => {
      const value = (arriving.get(to) ?? []).reduce((sum, step) => sum + step.value, 0);
      const band = { from, to, column, value, start, end: Number(filled.get(to)), height: value * scale };
      start += band.height;
      filled.set(to, band.end + band.height);
      return band;
    });
  });
}
