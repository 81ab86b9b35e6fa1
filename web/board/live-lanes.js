/** @import { ItemFilter } from "#graphql" */
/** @import { Item } from "../api/fragments.js" */
/** @import { Board, LaneName } from "./boards.js" */
/** @import { Change } from "./lane.js" */
/** @import { IssueCounts, Page, Update } from "./queries.js" */
import { intendedMoves, pendingLane } from "../actions/writes.js";
import { request } from "../api/client.js";
import { follow, retrying } from "../api/follow.js";
import { coalesced } from "../lib/tasks.js";
import { issueCounts, updateVariables } from "./boards.js";
import { readersPlace } from "./cards/in-view.js";
import { Lane } from "./lane.js";

const PAGE_SIZE = 50;
const MAX_PAGE_SIZE = 200;

/** This keeps a board's lanes under one filter equal to the server's. */
export class LiveLanes {
  loaded = false;
  /** @type {Lane[]} */
  lanes;
  /** @type {IssueCounts | undefined} */
  counts;
  /** @type {string | null} */
  error = null;
  /** For each lane with a page on its way, this holds the changes since the request. @type {Map<string, Change[][]>} */
  #paging = new Map();
  /** The signal is aborted while the lanes are not followed. */
  #signal = AbortSignal.abort();

  /** @param {Board} board @param {ItemFilter} filter @param {() => void} changed */
  constructor(board, filter, changed, firstPage = PAGE_SIZE) {
    this.board = board;
    this.filter = filter;
    this.changed = changed;
    this.firstPage = firstPage;
    this.lanes = board.lanes.map((name) => new Lane(name, firstPage));
  }

  get total() {
    return this.lanes.reduce((sum, lane) => sum + lane.count, 0);
  }

  /** @param {AbortSignal} signal */
  follow(signal) {
    this.#signal = signal;
    follow({
      snapshot: () => this.#snapshot(signal),
      query: this.board.queries.updates,
      variables: updateVariables(this.board, this.filter),
      apply: (update) => this.#apply(update),
      failed: (reason) => this.#notify(reason),
    }, signal);
  }

  /** @param {LaneName} name */
  async loadMore(name) {
    if (this.#paging.has(name)) return;
    await retrying(() => this.#nextPage(name), (reason) => this.#notify(reason), this.#signal);
    this.#paging.delete(name);
  }

  /** @param {LaneName} name @returns {Promise<void>} */
  async #nextPage(name) {
    const lane = this.lanes.find((each) => each.name === name);
    if (!lane?.cursor) return;
    /** @type {Change[][]} */
    const meanwhile = [];
    this.#paging.set(name, meanwhile);
    const page = await this.#pageAfter(lane, Math.min(PAGE_SIZE, 4 * this.firstPage));
    if (!this.lanes.includes(lane)) return this.#nextPage(name);
    lane.extend(page);
    lane.depth = Math.max(lane.depth, lane.cards.length);
    // The page may be newer than the other lanes, and older than the changes that overtook it.
    const here = lane.cards.map(({ id }) => ({ id, to: name, card: null }));
    for (const each of this.lanes) each.apply([...(each === lane ? [] : here), ...meanwhile.flat()]);
    this.#notify(null);
  }

  /** @param {Lane} lane @param {number} first @returns {Promise<Page>} */
  async #pageAfter(lane, first) {
    const { board } = await request(this.board.queries.nextPage, { filter: this.filter, lane: lane.name, first, after: lane.cursor });
    return board.lane.cards;
  }

  /**
   * Reads each lane as far down as it was shown, so that its reader keeps their place. The later
   * pages may be newer than the first, whose revision the updates then start from.
   * @param {AbortSignal} signal
   */
  async #snapshot(signal) {
    const first = Math.min(Math.max(this.firstPage, ...this.lanes.map((lane) => lane.cards.length)), MAX_PAGE_SIZE);
    const { board } = await request(this.board.queries.firstPage, { filter: this.filter, first });
    const lanes = await Promise.all(this.lanes.map(async (earlier) => {
      const lane = new Lane(earlier.name, earlier.depth);
      lane.chunks = earlier.chunks;
      lane.count = board[lane.name].count;
      lane.extend(board[lane.name].cards);
      while (!signal.aborted && lane.fallsShortOf(earlier)) lane.extend(await this.#pageAfter(lane, first));
      return lane;
    }));
    signal.throwIfAborted();
    this.lanes = lanes;
    this.counts = board.counts;
    this.loaded = true;
    this.#notify(null);
    return board.revision;
  }

  /** @param {Update} update */
  #apply({ changes, counts }) {
    this.#paging.forEach((meanwhile) => meanwhile.push(changes));
    this.counts = issueCounts(counts);
    for (const lane of this.lanes) {
      lane.apply(changes);
      const count = countOf(lane.name, counts);
      if (count !== undefined) lane.count = count;
      else if (lane.cursor) this.#recount();
      else lane.count = lane.cards.length;
      // A page that is on its way starts where the lane ends now.
      if (!this.#paging.has(lane.name)) lane.trim(() => neededIn(lane));
    }
    this.#notify(null);
  }

  /** Updates carry no count of the archive. */
  #recount = coalesced(() => retrying(async () => {
    const { board } = await request(this.board.queries.totals, { filter: this.filter });
    for (const lane of this.lanes) lane.count = board[lane.name].count;
    this.#notify(null);
  }, (reason) => this.#notify(reason), this.#signal), 2000);

  /** @param {string | null} error */
  #notify(error) {
    this.error = error;
    this.changed();
  }
}

/** Counts the cards down to the last that the reader would miss. One with a pending move is drawn in another lane. @param {Lane} lane */
function neededIn({ name, cards }) {
  const { keys, fromTop } = readersPlace(name);
  const isMoving = (/** @type {Item} */ card) => intendedMoves.value.has(card.id) || (card.__typename === "Issue" && pendingLane(card));
  return Math.max(fromTop, 1 + cards.findLastIndex((card) => keys.has(card.key) || isMoving(card)));
}

/** The count of `IN_PROGRESS` is the field `inProgress`. @param {LaneName} lane @param {Partial<Record<string, number>>} counts */
function countOf(lane, counts) {
  return counts[lane.toLowerCase().replace(/_(.)/g, (_, next) => next.toUpperCase())];
}
