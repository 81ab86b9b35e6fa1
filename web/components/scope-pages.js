// A provider can have thousands of scopes, so they are searched and read a page at a time.

/** @import { Provider } from "#graphql" */
/** @import { ResultOf } from "../api/graphql.js" */
import { messageOf, request } from "../api/client.js";
import { graphql } from "../api/graphql.js";
import { connections } from "../api/workspace.js";
import { h, valueOf } from "../lib/dom.js";
import { formatNumber, sum } from "../lib/format.js";
import { coalesced } from "../lib/tasks.js";
import { icon } from "./icons.js";

const PAGE_SIZE = 20;
const COOLDOWN = 150;

// A scope's problems include its connection's. Those are asked for too, so that they can be told apart.
const PAGE = graphql(`query ScopePage($provider: Provider!, $search: String!, $first: Int!, $after: String) {
  page: searchScopes(provider: $provider, search: $search, first: $first, after: $after) {
    totalCount pageInfo { hasNextPage endCursor }
    nodes {
      id provider connection host repo enabled alsoMirroredBy archived missing found items archivedItems pending sweeping watermark
      rateLimitedUntil lastError lastSweepAt lastAuditAt nextSweepAt
      budget { limit remaining resetsAt } problems { severity text fix }
    }
  }
  connections { problems { text scopes } }
}`);

/** @typedef {ResultOf<typeof PAGE>["page"]["nodes"][number]} Scope */

export class ScopePages {
  /** Each row has only its own problems. This is undefined until the first read. @type {Scope[] | undefined} */
  rows;
  /** @type {string | null} */
  error = null;
  /** The reader wants this search text, and the page at the last of these cursors. */
  #wanted = { search: "", cursors: /** @type {string[]} */ ([]) };
  /** `rows` is the response to this request. */
  #shown = { ...this.#wanted, total: 0, next: /** @type {string | null} */ (null) };

  /** @param {Provider} provider @param {() => void} changed */
  constructor(provider, changed) {
    this.provider = provider;
    this.changed = changed;
  }

  get hasAllScopes() {
    return !this.#shown.search && this.rows?.length === this.#shown.total;
  }

  get hasSeveralPages() {
    return sum(connections(this.provider), "scopes") > PAGE_SIZE;
  }

  /** This text replaces the rows when a search finds none. */
  get noMatch() {
    return this.#shown.search && !this.#shown.total ? `No scope's name holds “${this.#shown.search.trim()}”.` : null;
  }

  refresh = coalesced(() => this.#read(), COOLDOWN);

  /** @param {string} search */
  find(search) {
    this.#load({ search, cursors: [] });
  }

  /** Returns the search box and the page buttons, if there is more than one page. @param {string} label */
  controls(label) {
    if (!this.hasSeveralPages && !this.#wanted.search) return null;
    const { search, cursors, total, next } = this.#shown;
    const before = cursors.length * PAGE_SIZE;
    // A disabled button would drop the focus on reaching the last page.
    const pageButton = (/** @type {string} */ title, /** @type {string[] | null} */ to) =>
      h("button", { "aria-disabled": !to, onclick: () => to && search === this.#wanted.search && this.#load({ search, cursors: to }) }, title);
    return h("div.scope-pages",
      h("div.search",
        icon("search"),
        h("input", {
          type: "search",
          value: this.#wanted.search,
          placeholder: "A name or URL",
          "aria-label": label,
          autocomplete: "off",
          spellcheck: "false",
          oninput: (/** @type {Event} */ event) => this.find(valueOf(event)),
        })),
      h("span.count", { role: "status" }, this.rows?.length ? `${formatNumber(before + 1)}–${formatNumber(before + this.rows.length)} of ${formatNumber(total)}` : null),
      pageButton("Previous", cursors.length ? cursors.slice(0, -1) : null),
      pageButton("Next", next ? [...cursors, next] : null));
  }

  /** @param {{search: string, cursors: string[]}} wanted */
  #load(wanted) {
    this.#wanted = wanted;
    this.changed();
    this.refresh();
  }

  async #read() {
    const wanted = this.#wanted;
    const { search, cursors } = wanted;
    try {
      const { page, connections } = await request(PAGE, { provider: this.provider, search, first: PAGE_SIZE, after: cursors.at(-1) });
      if (wanted !== this.#wanted) return;
      // The last page's only scope may have been removed.
      if (!page.nodes.length && cursors.length) return this.#load({ search, cursors: cursors.slice(0, -1) });
      const shared = new Set(connections.flatMap((each) => each.problems).filter((each) => !each.scopes.length).map((each) => each.text));
      this.rows = page.nodes.map((scope) => ({ ...scope, problems: scope.problems.filter((each) => !shared.has(each.text)) }));
      this.#shown = { ...wanted, total: page.totalCount, next: page.pageInfo.hasNextPage ? page.pageInfo.endCursor : null };
      this.error = null;
    } catch (error) {
      this.error = messageOf(error);
    }
    this.changed();
  }
}
