/** @import { ItemFilter } from "#graphql" */
/** @import { ResultOf } from "../api/graphql.js" */
import { CHANGES } from "../api/changes.js";
import { request } from "../api/client.js";
import { follow, retrying } from "../api/follow.js";
import { graphql } from "../api/graphql.js";
import { coalesced, poll, sleep } from "../lib/tasks.js";
import { EVENT_LINE } from "./event-line.js";

const RECENT = graphql(`query RecentEvents($filter: ItemFilter, $since: DateTime!, $after: String) {
  board { revision }
  events(filter: $filter, since: $since, order: NEWEST_FIRST, first: 250, after: $after) {
    watchedSince pageInfo { hasNextPage endCursor }
    nodes {
      ...EventLine
      item {
        __typename id key title erased assignees { name }
        ... on Issue { lane: state } ... on PullRequest { state draft author { name } }
      }
    }
  }
} ${EVENT_LINE}`);

/** A busy company changes something all the time, so each page that is shown adds this pause between reads. */
const PAUSE_PER_PAGE = 1000;
/** The log does not tell of midnight. */
const REFRESH_INTERVAL = 60_000;
/** By day of the week, from Sunday, this is how far back the last working day is. */
const DAYS_BACK = [2, 3, 1, 1, 1, 1, 1];

/** @typedef {ResultOf<typeof RECENT>["events"]["nodes"][number]} RecentEvent */

/** This keeps the events since the start of the last working day equal to the server's, newest first. */
export class RecentEvents {
  loaded = false;
  hasMore = false;
  since = startOfLastWorkingDay();
  /** @type {RecentEvent[]} */
  events = [];
  /** @type {string | null} */
  watchedSince = null;
  /** @type {string | null} */
  error = null;
  #pages = 1;
  #reads = 0;
  /** These are called once the next read is shown. @type {((value: void) => void)[]} */
  #waiting = [];

  /** @param {ItemFilter} filter @param {() => void} changed @param {AbortSignal} signal */
  constructor(filter, changed, signal) {
    this.filter = filter;
    this.changed = changed;
    this.signal = signal;
    follow({ snapshot: () => this.#read(), query: CHANGES, variables: {}, apply: () => this.#refresh(), failed: this.#failed }, signal);
    sleep(REFRESH_INTERVAL, signal).then(() => poll(this.#refresh, REFRESH_INTERVAL, signal));
  }

  /** Resolves once the further page is shown, which may be by a later read that overtook this one. */
  showMore() {
    this.#pages++;
    this.#readUntilDone();
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  #refresh = coalesced(async () => {
    await this.#readUntilDone();
    await sleep(PAUSE_PER_PAGE * this.#pages, this.signal);
  }, 0);

  #readUntilDone() {
    return retrying(() => this.#read(), this.#failed, this.signal);
  }

  /** Reads every page again: a late event, or an item that now matches the filter, may belong on any. */
  async #read() {
    const [number, since] = [++this.#reads, startOfLastWorkingDay()];
    const variables = { filter: this.filter, since: since.toISOString() };
    const { board, events: first } = await request(RECENT, variables);
    const pages = [first];
    for (let last = first; last.pageInfo.hasNextPage && pages.length < this.#pages; pages.push(last)) {
      last = (await request(RECENT, { ...variables, after: last.pageInfo.endCursor })).events;
    }
    if (number === this.#reads && !this.signal.aborted) {
      this.events = pages.flatMap((page) => page.nodes);
      this.hasMore = pages[pages.length - 1].pageInfo.hasNextPage;
      [this.since, this.watchedSince, this.loaded, this.error] = [since, first.watchedSince, true, null];
      this.changed();
      for (const resolve of this.#waiting.splice(0)) resolve();
    }
    return board.revision;
  }

  #failed = (/** @type {string} */ reason) => {
    this.error = reason;
    this.changed();
  };
}

/** Days are the reader's own. */
function startOfLastWorkingDay() {
  const now = new Date();
  return new Date(now.getFullYear(), now.getMonth(), now.getDate() - DAYS_BACK[now.getDay()]);
}
