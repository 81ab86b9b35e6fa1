// These are the lists of items behind the overview's figures.

/** @import { AttributionSource, ItemKind, ItemPageFragment, Provider } from "#graphql" */
/** @import { List } from "../../reports/item-list.js" */
import { request } from "../../api/client.js";
import { RANGE } from "../../api/data-range.js";
import { graphql } from "../../api/graphql.js";
import { providerTitle } from "../../api/workspace.js";
import { h } from "../../lib/dom.js";
import { LISTED_ITEM } from "../../reports/item-list.js";
import { days } from "../../reports/period.js";
import { exchangeNotice, periodNotice } from "../../reports/range-notices.js";
import { NAME } from "../names.js";
import { SOURCES } from "../sources.js";

/** @type {Record<string, string>} */
export const KINDS = { ISSUE: "Issues", PULL_REQUEST: "Pull requests" };

const PAGE = `fragment ItemPage on WorkItemConnection {
  totalCount pageInfo { hasNextPage endCursor }
  nodes { ${LISTED_ITEM} attributions { summary team ${NAME} } }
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

/** @typedef {ItemPageFragment["nodes"][number]} Item */

/** Returns the list that the URL's parameters ask for. @param {URLSearchParams} query @returns {List<Item> | undefined} */
export function listFor(query) {
  const params = Object.fromEntries(query);
  const { items, team, to } = params;
  if (items === "coverage") return coverageList(params);
  if (items === "exchange") {
    return {
      title: (nameOf) => `${nameOf(team)} → ${nameOf(to)}, last ${days()} days`,
      read: (page) => request(EXCHANGE, { team, to, ...page }),
      csv: (since) => ["exchangeItems", { from: team, to, since }],
      notices: (range) => [periodNotice(range), exchangeNotice(range)],
      describe,
    };
  }
  if (items !== "flow") return undefined;
  return {
    title: (nameOf) => `Completed by ${nameOf(team)}, last ${days()} days`,
    read: (page) => request(FLOW, { team, ...page }),
    csv: (since) => ["flowItems", { team, since }],
    notices: periodNotice,
    describe,
  };
}

/** @param {Record<string, string>} params @returns {List<Item>} */
function coverageList({ provider, scope, kind, source }) {
  const filter = { providers: provider ? [/** @type {Provider} */ (provider)] : undefined, repos: scope ? [scope] : undefined };
  const chosen = { kind: /** @type {ItemKind} */ (kind), source: /** @type {AttributionSource} */ (source) };
  return {
    title: () => [SOURCES[source], KINDS[kind], provider && providerTitle(provider), scope].filter(Boolean).join(" · ") || "All items",
    read: ({ after }) => request(COVERAGE, { ...chosen, filter, after }),
    csv: () => ["coverageItems", { ...chosen, ...filter }],
    describe,
  };
}

/** @param {Item} item */
function describe({ attributions: [primary] }) {
  return primary && h("span.why.quiet", primary.team && [h("bdi", primary.team.name), " · "], primary.summary);
}
