/** @import { Item } from "../api/fragments.js" */
/** @import { LaneName } from "./boards.js" */
/** @import { Page, Update } from "./queries.js" */

/** @typedef {Pick<Update["changes"][number], "id" | "to" | "card">} Change */

/** A lane holds its cards from the top down to the end of the last page that was read. */
export class Lane {
  count = 0;
  /** @type {Item[]} */
  cards = [];
  /** The next page starts here. It is null when the whole lane is loaded. @type {string | null} */
  cursor = null;
  /** No card in `cards` sorts below this key. */
  #lowestKey = "";

  /** @param {LaneName} name */
  constructor(name) {
    this.name = name;
  }

  /** @param {Page} page */
  extend({ nodes, pageInfo }) {
    this.cursor = pageInfo.hasNextPage ? pageInfo.endCursor : null;
    this.#lowestKey = (this.cursor && nodes.at(-1)?.sortKey) || "";
    this.apply(nodes.map((card) => ({ id: card.id, to: this.name, card })));
  }

  /**
   * Returns whether the reader of `earlier`, which this replaces, may be further down than this was read.
   * However many cards arrived above them, it is followed to no more than twice its length.
   * @param {Lane} earlier
   */
  fallsShortOf(earlier) {
    const last = earlier.cards.at(-1);
    return Boolean(last && this.#lowestKey > last.sortKey) && this.cards.length < 2 * earlier.cards.length;
  }

  /** A card that sorts below the loaded pages is left for paging to find. @param {Change[]} changes */
  apply(changes) {
    const latest = new Map(changes.map((change) => [change.id, change]));
    const arrivals = [...latest.values()].flatMap(({ to, card }) =>
      card && to === this.name && card.sortKey >= this.#lowestKey ? [card] : []);
    this.cards = [...this.cards.filter((card) => !latest.has(card.id)), ...arrivals];
    this.cards.sort((a, b) => Number(a.sortKey < b.sortKey) - Number(a.sortKey > b.sortKey));
  }
}
