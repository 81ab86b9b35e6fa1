// This module lays a DAG out in rows, top to bottom. It takes names and returns coordinates.

export const NODE = { width: 196, height: 48 };
/** Edges that fan out need more height than straight ones, to be told apart. */
const GAP = { across: 20, down: 20, fanned: 40 };
/** An edge takes this much room in a row that it only passes through. */
const EDGE_WIDTH = 8;
const ARROWHEAD = 5;
/** The transaction's frame has this margin. */
const FRAME = 14;

/**
 * @typedef {{name: string, needs: string[], writes?: boolean}} Vertex
 * @typedef {{row: number, width: number, above: Slot[], x: number, y: number}} Slot `x` is its centre.
 */

/** @param {Vertex[]} vertices Each must come after those that it needs. */
export function layOut(vertices) {
  const rowOf = rank(vertices);
  /** @type {Slot[][]} */
  const rows = [];
  /** @type {Map<string, Slot>} */
  const slots = new Map();
  /** @type {{from: string, to: string, through: Slot[]}[]} */
  const edges = [];

  /** @param {number} row @param {number} width @param {Slot[]} above */
  function addSlot(row, width, above) {
    const slot = { row, width, above, x: 0, y: 0 };
    (rows[row] ??= []).push(slot);
    return slot;
  }

  for (const { name, needs } of vertices) {
    const slot = addSlot(rowOf.get(name) ?? 0, NODE.width, []);
    slots.set(name, slot);
    for (const need of needs) {
      let last = slots.get(need);
      if (!last) continue;
      const through = [last];
      while (last.row + 1 < slot.row) through.push((last = addSlot(last.row + 1, EDGE_WIDTH, [last])));
      slot.above.push(last);
      edges.push({ from: need, to: name, through: [...through, slot] });
    }
  }

  const firstWriting = Math.min(...vertices.filter((each) => each.writes).map((each) => rowOf.get(each.name) ?? 0));
  let y = 0;
  rows.forEach((row, index) => {
    arrange(row);
    const fanned = row.some((slot) => slot.above.some((parent) => Math.abs(parent.x - slot.x) > 1));
    if (index) y += NODE.height + (fanned || index === firstWriting ? GAP.fanned : GAP.down);
    for (const slot of row) slot.y = y;
  });
  const left = Math.min(...rows.flat().map((slot) => slot.x - slot.width / 2)) - FRAME;
  for (const slot of rows.flat()) slot.x -= left;
  return {
    slots,
    edges: edges.map(({ from, to, through }) => ({ from, to, path: curve(through) })),
    width: Math.max(...rows.flat().map((slot) => slot.x + slot.width / 2)) + FRAME,
    height: y + NODE.height + FRAME,
    transactionTop: rows[firstWriting] ? rows[firstWriting][0].y - FRAME : null,
  };
}

/** Ranks by longest path, with every writing node below all that come before the transaction. @param {Vertex[]} vertices */
function rank(vertices) {
  /** @type {Map<string, number>} */
  const rowOf = new Map();
  let floor = 0;
  for (const writing of [false, true]) {
    for (const { name, needs } of vertices.filter((each) => Boolean(each.writes) === writing)) {
      rowOf.set(name, Math.max(floor, ...needs.map((need) => (rowOf.get(need) ?? -1) + 1)));
    }
    floor = Math.max(...rowOf.values()) + 1;
  }
  return rowOf;
}

/**
 * Puts each slot as near to its preferred place as its neighbours allow: slots that would overlap move as one
 * block. Nodes give way to passing edges, so that those run straight.
 * @param {Slot[]} row
 */
function arrange(row) {
  row.sort((a, b) => preferredX(a) - preferredX(b));
  /** @type {{slots: Slot[], pull: number, weight: number}[]} */
  const blocks = [];
  let packed = 0;
  for (const slot of row) {
    slot.x = packed + slot.width / 2;
    packed += slot.width + GAP.across;
    const weight = slot.width === EDGE_WIDTH ? 1e6 : 1;
    let block = { slots: [slot], pull: weight * (preferredX(slot) - slot.x), weight };
    for (let last; (last = blocks.at(-1)) && last.pull / last.weight > block.pull / block.weight; blocks.pop()) {
      block = { slots: [...last.slots, ...block.slots], pull: last.pull + block.pull, weight: last.weight + block.weight };
    }
    blocks.push(block);
  }
  for (const { slots, pull, weight } of blocks) for (const slot of slots) slot.x += pull / weight;
}

/** A slot prefers to be straight under the most central of its parents. @param {Slot} slot */
function preferredX({ above }) {
  const places = above.map((parent) => parent.x);
  const middle = (Math.min(...places) + Math.max(...places)) / 2;
  return places.sort((a, b) => Math.abs(a - middle) - Math.abs(b - middle))[0] ?? 0;
}

/** @param {Slot[]} through */
function curve(through) {
  return through.slice(1).map((to, index) => {
    const from = through[index];
    const top = from.y + NODE.height;
    const end = to.y - ARROWHEAD;
    const start = index ? `V${top}` : `M${from.x} ${top}`;
    return `${start}C${from.x} ${end} ${to.x} ${top} ${to.x} ${end}V${to.y}`;
  }).join("");
}
