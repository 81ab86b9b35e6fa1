// A sheet lists the items behind a figure.

/** @import { AttributionSource, ItemKind, Provider } from "#graphql" */
/** @import { DataRange } from "../../api/data-range.js" */
/** @import { Child } from "../../lib/dom.js" */
/** @import { KnownTeam } from "../names.js" */
import { messageOf, request } from "../../api/client.js";
import { RANGE, readRange } from "../../api/data-range.js";
import { graphql } from "../../api/graphql.js";
import { providerTitle } from "../../api/workspace.js";
import { errorNote } from "../../components/controls.js";
import { laneIcon, pullIcon } from "../../components/indicators.js";
import { itemLink, kindOf, shortKey } from "../../components/item-link.js";
import { h } from "../../lib/dom.js";
import { plural } from "../../lib/format.js";
import { findTeam, NAME } from "../names.js";
import { sheet } from "../sheet.js";
import { SOURCES } from "../sources.js";
import { days, since } from "./period.js";
import { exchangeNotice, hasGrown, periodNotice } from "./range-notices.js";

/** @type {Record<string, string>} */
export const KINDS = { ISSUE: "Issues", PULL_REQUEST: "Pull requests" };

const PAGE = `fragment ItemPage on WorkItemConnection {
  totalCount pageInfo { hasNextPage endCursor }
  nodes {
    __typename id key title attributions { summary team ${NAME} }
    ... on Issue { lane: state } ... on PullRequest { state draft }
  }
}`;
const COVERAGE = graphql(`query CoverageItems($filter: ItemFilter, $kind: ItemKind, $source: AttributionSource, $after: String) {
  items: coverageItems(filter: $filter, kind: $kind, source: $source, after: $after) { ...ItemPage }
} ${PAGE}`);
const EXCHANGE = graphql(`query ExchangeItems($team: ID!, $to: ID!, $since: DateTime, $after: String) {
  range: dataRange(since: $since) ${RANGE}
  items: exchangeItems(from: $team, to: $to, since: $since, after: $after) { ...ItemPage }
} ${PAGE}`);
const FLOW = graphql(`query FlowItems($team: ID!, $since: DateTime, $after: String) {
  range: dataRange(since: $since) ${RANGE}
  items: flowItems(team: $team, since: $since, after: $after) { ...ItemPage }
} ${PAGE}`);

/**
 * @typedef {import("#graphql").ItemPageFragment} ItemPage
 * @typedef {ItemPage["nodes"][number]} ListedItem
 */

/**
 * @typedef {object} Figure
 * @property {(params: Record<string, string>, page: {since: string, after?: string | null}) => Promise<{items: ItemPage, range?: DataRange}>} read
 * @property {(params: Record<string, string>, nameOf: (id: string) => string) => string} title
 * @property {(range: DataRange) => Child} [notices] Only a figure with a period has these, and reads `range`.
 */

/** The key is the URL's `items`. @type {Map<string, Figure>} */
export const FIGURES = new Map(Object.entries(/** @satisfies {Record<string, Figure>} */ ({
  coverage: {
    read: ({ provider, scope, kind, source }, { after }) => request(COVERAGE, {
      kind: /** @type {ItemKind} */ (kind),
      source: /** @type {AttributionSource} */ (source),
      filter: { providers: provider ? [/** @type {Provider} */ (provider)] : undefined, repos: scope ? [scope] : undefined },
      after,
    }),
    title: ({ provider, scope, kind, source }) =>
      [SOURCES[source], KINDS[kind], provider && providerTitle(provider), scope].filter(Boolean).join(" · ") || "All items",
  },
  exchange: {
    read: ({ team, to }, page) => request(EXCHANGE, { team, to, ...page }),
    title: ({ team, to }, nameOf) => `${nameOf(team)} → ${nameOf(to)}, last ${days()} days`,
    notices: (range) => [periodNotice(range), exchangeNotice(range)],
  },
  flow: {
    read: ({ team }, page) => request(FLOW, { team, ...page }),
    title: ({ team }, nameOf) => `Completed by ${nameOf(team)}, last ${days()} days`,
    notices: periodNotice,
  },
})));

export class ItemList {
  /** Every page of one list is read from the same start of the period. */
  #since = since();
  /** @type {Map<string, ListedItem>} */
  #items = new Map();
  /** @type {ItemPage | undefined} */
  #last;
  /** This is the range of the first page, or a later one that has not grown. @type {DataRange | undefined} */
  #range;
  /** @type {string | null} */
  #error = null;

  /** @param {Figure} figure @param {URLSearchParams} params @param {() => void} changed */
  constructor(figure, params, changed) {
    this.figure = figure;
    this.params = Object.fromEntries(params);
    this.changed = changed;
    this.#loadPage();
  }

  /** @param {KnownTeam[]} names */
  render(names) {
    const nameOf = (/** @type {string} */ id) => findTeam(id ?? "", names)?.name ?? id;
    return sheet(this.figure.title(this.params, nameOf),
      this.#range && this.figure.notices?.(this.#range),
      h("p.quiet", { role: "status" }, this.#last ? plural(this.#last.totalCount, "item") : !this.#error && "Loading…"),
      h("ul.listed", [...this.#items.values()].map(row)),
      errorNote(this.#error),
      (this.#error || this.#last?.pageInfo.hasNextPage) &&
        h("button", { onclick: () => this.#loadPage() }, this.#error ? "Try again" : "Show more"));
  }

  /** Reads the list afresh once the work that it lacked has arrived. */
  async checkRange() {
    const before = this.#range;
    if (!before || (before.complete && before.backlogComplete)) return;
    // The period moves with the clock, and a backfill reaches only as far as it did when that was asked for.
    const now = await readRange(since()).catch(() => before);
    if (before !== this.#range) return;
    if (hasGrown(before, now)) return this.#loadPage({ afresh: true });
    this.#range = now;
    this.changed();
  }

  async #loadPage({ afresh = false } = {}) {
    if (afresh) this.#since = since();
    try {
      const after = afresh ? undefined : this.#last?.pageInfo.endCursor;
      const { items, range } = await this.figure.read(this.params, { since: this.#since, after });
      if (!after) [this.#items, this.#range] = [new Map(), range];
      for (const item of items.nodes) this.#items.set(item.id, item);
      this.#last = items;
      this.#error = null;
    } catch (error) {
      this.#error = messageOf(error);
    }
    this.changed();
  }
}

/** @param {ListedItem} item */
function row(item) {
  const [primary] = item.attributions;
  return h("li", { key: item.id },
    itemLink(kindOf(item), item.key, {},
      item.__typename === "Issue" ? laneIcon(item.lane, { labelled: true }) : pullIcon(item),
      h("span.clip", h("span.listed-key.quiet", shortKey(item.key)), " ", h("bdi", item.title)),
      primary && h("span.why.quiet", primary.team && [h("bdi", primary.team.name), " · "], primary.summary)));
}
