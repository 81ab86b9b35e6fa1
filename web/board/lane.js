/** @import { Item } from "../api/fragments.js" */
/** @import { LaneName } from "./boards.js" */
/** @import { Page, Update } from "./queries.js" */
import { Chunks } from "./chunks.js";

/** @typedef {Pick<Update["changes"][number], "id" | "to" | "card">} Change */

/** A lane is trimmed once it holds this many more cards than were asked for. */
const SLACK = 20;
/** Beyond this many more, it is trimmed even if the reader's place is lost. */
const MAX_EXCESS = 1000;

/** A lane holds its cards from the top down to the end of the last page that was read, or to where it was trimmed. */
export class Lane {
  count = 0;
  /** @type {Item[]} */
  cards = [];
  /** The next page starts here. It is null when the whole lane is loaded. @type {string | null} */
  cursor = null;
  chunks = new Chunks();
  /** No card in `cards` sorts below this key. */
  #lowestKey = "";

  /** @param {LaneName} name @param {number} depth The reader has asked for this many cards. */
  constructor(name, depth) {
    this.name = name;
    this.depth = depth;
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
    if (arrivals.length) this.cards.sort((a, b) => Number(a.sortKey < b.sortKey) - Number(a.sortKey > b.sortKey));
  }

  /**
   * Changed cards rise into the loaded part, so a lane that is left open would grow until it held them all.
   * This leaves the lowest ones for paging to find again.
   * @param {() => number} countNeeded It says how many cards must stay, from the top down.
   */
  trim(countNeeded) {
    if (this.cards.length <= this.depth + SLACK) return;
    // The slack below those keeps the end of the lane, which loads a page, out of view.
    const length = Math.min(Math.max(this.depth, countNeeded() + SLACK), this.depth + MAX_EXCESS);
    if (length >= this.cards.length) return;
    this.cards = this.cards.slice(0, length);
    this.#lowestKey = this.cards[length - 1].sortKey;
    this.cursor = cursorAfter(this.#lowestKey);
  }
}

/** A lane's cursor is a card's sort key, in the base64 of URLs. @param {string} sortKey */
function cursorAfter(sortKey) {
  return btoa(sortKey).replaceAll("+", "-").replaceAll("/", "_");
}
