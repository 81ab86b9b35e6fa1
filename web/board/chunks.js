// A lane's cards are drawn in chunks, and the browser skips each chunk that is far from view. It could skip
// single cards too, but watching a thousand of them takes most of a frame.

/** @import { Item } from "../api/fragments.js" */

const SIZE = 10;

/** @typedef {{key: number, cards: Item[]}} Chunk */

/** A card that changes chunks is drawn anew, so each stays in its chunk for as long as it keeps its place. */
export class Chunks {
  /** This has the chunk of each card of the last split, by its sort key. @type {Map<string, number>} */
  #chunkOf = new Map();
  #lastKey = 0;

  /** An arrival joins the chunk below it, since the next one is likely to come just above it. @param {Item[]} cards */
  split(cards) {
    /** @type {Chunk[]} */
    const chunks = [];
    const taken = new Set();
    for (const card of cards.toReversed()) {
      const [own, below] = [this.#chunkOf.get(card.sortKey), chunks.at(-1)];
      if (own && !taken.has(own)) {
        taken.add(own);
        chunks.push({ key: own, cards: [card] });
      } else if (below && below.cards.length < (own === below.key ? 2 * SIZE : SIZE)) {
        below.cards.unshift(card);
      } else {
        chunks.push({ key: ++this.#lastKey, cards: [card] });
      }
    }
    this.#chunkOf = new Map();
    for (const chunk of chunks) chunk.cards.forEach(({ sortKey }) => this.#chunkOf.set(sortKey, chunk.key));
    return chunks.reverse();
  }
}
