/** @import { ItemFilter } from "#graphql" */
/** @import { Board } from "./boards.js" */
/** @import { Facet, Group } from "./filters/facets.js" */
/** @import { IssueCounts } from "./queries.js" */
import { request } from "../api/client.js";
import { follow, retrying } from "../api/follow.js";
import { AbortSequence, coalesced } from "../lib/tasks.js";
import { issueCounts, updateVariables } from "./boards.js";
import { GROUP_PAGE_SIZE, groupsOf, narrowed } from "./filters/facets.js";
import { LiveLanes } from "./live-lanes.js";

/** First pages are small, so that one long lane does not push the next swimlane off the screen. */
const FIRST_PAGE = { columns: 3, rows: 10 };
const MAX_ROWS = 500;

/** @typedef {{key: string, group: Group, live: LiveLanes, subscriptions: AbortSequence}} Row */

/** Swimlanes split a board by a facet. Each row is a board of its own, live only while it can be seen. */
export class Swimlanes {
  loaded = false;
  /** @type {Row[]} */
  rows = [];
  /** @type {IssueCounts | undefined} */
  counts;
  /** @type {string | null} */
  error = null;
  /** This is true if there are more groups than rows. */
  isCutOff = false;
  #wantedRows = GROUP_PAGE_SIZE;
  /** The signal is aborted while the board is not followed. */
  #signal = AbortSignal.abort();

  /** @param {Board} board @param {ItemFilter} filter @param {Facet} facet @param {() => void} changed */
  constructor(board, filter, facet, changed) {
    this.board = board;
    this.filter = filter;
    this.facet = facet;
    this.changed = changed;
  }

  get total() {
    return this.rows.reduce((sum, row) => sum + row.group.count, 0);
  }

  get canShowMore() {
    return this.#wantedRows < MAX_ROWS;
  }

  showMore() {
    this.#wantedRows = Math.min(this.#wantedRows + GROUP_PAGE_SIZE, MAX_ROWS);
    this.#regroupSoon();
  }

  /** @param {AbortSignal} signal */
  follow(signal) {
    this.#signal = signal;
    follow({
      snapshot: async () => {
        const { board } = await request(this.board.queries.totals, { filter: this.filter });
        this.counts = board.counts;
        await this.#regroup();
        return board.revision;
      },
      query: this.board.queries.countUpdates,
      variables: updateVariables(this.board, this.filter),
      apply: ({ counts }) => {
        this.counts = issueCounts(counts);
        this.#regroupSoon();
      },
      failed: this.#failed,
    }, signal);
  }

  /** @param {Row} row @param {boolean} visible */
  setVisible(row, visible) {
    if (visible && !this.#signal.aborted) row.live.follow(row.subscriptions.next());
    else row.subscriptions.abort();
  }

  #failed = (/** @type {string} */ reason) => {
    this.error = reason;
    this.changed();
  };

  #regroupSoon = coalesced(() => retrying(() => this.#regroup(), this.#failed, this.#signal), 1000);

  /** Rows keep their order, however their counts change under the reader. */
  async #regroup() {
    const largest = await groupsOf(this.facet, this.board, this.filter, { first: this.#wantedRows });
    const groups = new Map(largest.groups.map((group) => [JSON.stringify([group.provider, group.value]), group]));
    this.isCutOff = largest.isCutOff;
    for (const row of this.rows) {
      const group = groups.get(row.key);
      if (group) row.group = group;
      else row.subscriptions.abort();
    }
    const rows = this.rows.filter((row) => groups.delete(row.key));
    rows.push(...[...groups].map(([key, group]) => this.#row(key, group)));
    this.rows = rows.sort((a, b) => Number(a.group.value === null) - Number(b.group.value === null));
    this.loaded = true;
    this.error = null;
    this.changed();
  }

  /** @param {string} key @param {Group} group @returns {Row} */
  #row(key, group) {
    const filter = narrowed(this.filter, this.facet, [group.value]);
    if (group.provider && this.facet.field === "repos") filter.providers = [group.provider];
    const live = new LiveLanes(this.board, filter, this.changed, FIRST_PAGE[this.board.layout]);
    return { key, group, live, subscriptions: new AbortSequence(this.#signal) };
  }
}
