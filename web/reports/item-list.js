// A sheet lists the items behind a figure.

/** @import { IssueState, PullRequestState } from "#graphql" */
/** @import { DataRange } from "../api/data-range.js" */
/** @import { Arguments } from "../components/export.js" */
/** @import { Child } from "../lib/dom.js" */
/** @import { KnownTeam } from "../teams/names.js" */
import { messageOf } from "../api/client.js";
import { readRange } from "../api/data-range.js";
import { errorNote } from "../components/controls.js";
import { exportLink } from "../components/export.js";
import { itemIcon } from "../components/indicators.js";
import { itemLink, kindOf, shortKey, titleOf } from "../components/item-link.js";
import { showMoreHandler } from "../components/show-more.js";
import { h } from "../lib/dom.js";
import { plural } from "../lib/format.js";
import { findTeam } from "../teams/names.js";
import { since } from "./period.js";
import { hasGrown } from "./range-notices.js";
import { sheet } from "./sheet.js";

/** This selects a `ListedItem`. */
export const LISTED_ITEM = "__typename id key title erased ... on Issue { lane: state } ... on PullRequest { state draft }";

/**
 * @typedef {{id: string, key: string, title: string, erased: boolean}
 *   & ({__typename: "Issue", lane: IssueState} | {__typename: "PullRequest", state: PullRequestState, draft: boolean})} ListedItem
 */

/**
 * @template Item
 * @typedef {{totalCount: number, pageInfo: {hasNextPage: boolean, endCursor: string | null}, nodes: Item[]}} Page
 */

/**
 * @template Item
 * @typedef {object} List
 * @property {(nameOf: (team: string) => string) => string} title
 * @property {(page: {since: string, after?: string | null}) => Promise<{items: Page<Item>, range?: DataRange}>} read
 * @property {(since: string) => [field: string, Arguments]} csv
 * @property {(item: Item) => Child} describe This says why an item is in the list.
 * @property {string} [since] Without it, the list starts where the page's period does.
 * @property {string} [when] This follows the number of items.
 * @property {string | false} [note]
 * @property {(range: DataRange) => Child} [notices] Only a list with a period has these, and reads `range`.
 */

/** @template {ListedItem} Item */
export class ItemList {
  /** Every page of one list is read from the same start of the period. */
  #since = "";
  /** @type {Map<string, Item>} */
  #items = new Map();
  /** @type {Page<Item> | undefined} */
  #last;
  /** This is the range of the first page, or a later one that has not grown. @type {DataRange | undefined} */
  #range;
  /** @type {string | null} */
  #error = null;

  /** @param {List<Item>} list @param {() => void} changed */
  constructor(list, changed) {
    this.list = list;
    this.changed = changed;
    this.#loadPage({ afresh: true });
  }

  /** @param {KnownTeam[]} names */
  render(names) {
    const { title, notices, when, note, csv } = this.list;
    return sheet(title((id) => findTeam(id ?? "", names)?.name ?? id),
      this.#range && notices?.(this.#range),
      h("div.spread",
        h("p.quiet", { role: "status" }, this.#last ? [plural(this.#last.totalCount, "item"), when && ` · ${when}`] : !this.#error && "Loading…"),
        this.#items.size > 0 && exportLink("these items", ...csv(this.#since))),
      note && this.#items.size > 0 && h("p.caption.quiet", note),
      h("ul.listed", [...this.#items.values()].map((item) => this.#row(item))),
      errorNote(this.#error),
      (this.#error || this.#last?.pageInfo.hasNextPage) &&
        h("button", { onclick: showMoreHandler(".sheet", ".listed > li > a", () => this.#loadPage()) }, this.#error ? "Try again" : "Show more"));
  }

  /** Reads the list afresh once the work that it lacked has arrived. */
  async checkRange() {
    const before = this.#range;
    if (!before || (before.complete && before.backlogComplete)) return;
    // The period moves with the clock, and a backfill reaches only as far as it did when that was asked for.
    const now = await readRange(this.list.since ?? since()).catch(() => before);
    if (before !== this.#range) return;
    if (hasGrown(before, now)) return this.#loadPage({ afresh: true });
    this.#range = now;
    this.changed();
  }

  async #loadPage({ afresh = false } = {}) {
    if (afresh) this.#since = this.list.since ?? since();
    try {
      const after = afresh ? undefined : this.#last?.pageInfo.endCursor;
      const { items, range } = await this.list.read({ since: this.#since, after });
      if (!after) [this.#items, this.#range] = [new Map(), range];
      for (const item of items.nodes) this.#items.set(item.id, item);
      this.#last = items;
      this.#error = null;
    } catch (error) {
      this.#error = messageOf(error);
    }
    this.changed();
  }

  /** @param {Item} item */
  #row(item) {
    return h("li", { key: item.id },
      itemLink(kindOf(item), item.key, {},
        itemIcon(item),
        h("span.clip", h("span.listed-key.quiet", shortKey(item.key)), " ", titleOf(item)),
        this.list.describe(item)));
  }
}
