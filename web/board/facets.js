// The ways to narrow or group cards. A row here makes a filter menu and a URL parameter.

/** @import { Group, ItemFilter } from "../api/schema.js" */
/** @import { Board } from "./boards.js" */
import { request } from "../api/client.js";
import { connections, providerTitle } from "../api/workspace.js";
import { KNOWN, teamCalled } from "../teams/names.js";
import { totalsQuery } from "./queries.js";

/**
 * @typedef {object} Facet
 * @property {string} param In the URL, once for each value.
 * @property {string} title
 * @property {"providers" | "repos" | "teams" | "labels" | "assignees" | "agents"} field
 * @property {string} [grouping] The API's `Grouping`.
 * @property {string} [none] What the items without one are called, where an item can lack it.
 * @property {boolean} [swimlanes]
 * @property {string} [names] Where values are ids: a query for every `value` and `title`.
 * @property {(value: string, names: any[]) => string | undefined} [meant] The id that a key, or a former id, stands for.
 */

/** @type {Facet[]} */
export const FACETS = [
  {
    param: "team", title: "Team", field: "teams", grouping: "TEAM", none: "No team", swimlanes: true,
    names: `query TeamNames { names: teams { value: id title: label ${KNOWN} } }`,
    meant: (value, names) => teamCalled(value, names)?.id,
  },
  { param: "assignee", title: "Assignee", field: "assignees", grouping: "ASSIGNEE", none: "Unassigned", swimlanes: true },
  { param: "label", title: "Label", field: "labels", grouping: "LABEL", none: "No label" },
  { param: "agent", title: "Agent", field: "agents", grouping: "AGENT", none: "No agent", swimlanes: true },
  { param: "scope", title: "Scope", field: "repos", grouping: "SCOPE", swimlanes: true },
  { param: "provider", title: "Provider", field: "providers" },
];

/** Removes every filter, when given to `urlWith`. */
export const NO_FILTERS = Object.fromEntries(
  ["q", "no", ...FACETS.map((facet) => facet.param)].map((param) => [param, null]));

export const GROUPS_AT_ONCE = 100;

const GROUPS = `query Groups(
  $by: Grouping!, $filter: ItemFilter, $kind: ItemKind!, $states: [IssueState!], $first: Int!, $search: String!
) {
  groups(by: $by, filter: $filter, kind: $kind, states: $states, first: $first, search: $search, onlyFiltered: true) {
    value title provider count
  }
}`;

/** @param {URLSearchParams} params @returns {ItemFilter} */
export function filterFrom(params) {
  /** @type {ItemFilter} */
  const filter = {};
  for (const facet of FACETS) {
    const values = chosen(facet, params);
    const named = values.filter((value) => value !== null);
    if (named.length) filter[facet.field] = named;
    if (values.includes(null)) filter.without = [...(filter.without ?? []), String(facet.grouping)];
  }
  const search = params.get("q")?.trim();
  return search ? { ...filter, search } : filter;
}

/** Null stands for "has none". @param {Facet} facet @param {URLSearchParams} params @returns {(string | null)[]} */
export function chosen(facet, params) {
  if (facet.none && params.getAll("no").includes(facet.param)) return [null];
  const values = params.getAll(facet.param).map((value) => value.trim()).filter(Boolean);
  return facet.field === "providers" ? values.map((value) => value.toUpperCase()) : values;
}

/**
 * The values that a board's cards have, most used first: of those that `filter` names, if it names any.
 * @param {Facet} facet @param {Board} board @param {ItemFilter} filter
 * @param {{first?: number, search?: string}} [options]
 * @returns {Promise<{groups: Group[], isCutOff: boolean}>}
 */
export async function groupsOf(facet, board, filter, { first = GROUPS_AT_ONCE, search = "" } = {}) {
  if (!facet.grouping) return { groups: await byProvider(board, filter), isCutOff: false };
  const states = board.kind === "ISSUE" ? board.lanes : null;
  /** @type {{groups: Group[]}} */
  const { groups } = await request(GROUPS, { by: facet.grouping, filter, kind: board.kind, states, first: first + 1, search });
  return {
    groups: groups.slice(0, first).map((group) => ({ ...group, title: group.value === null ? String(facet.none) : group.title })),
    isCutOff: groups.length > first,
  };
}

/** Adding up the scopes' groups would miss all but the most used. @param {Board} board @param {ItemFilter} filter */
async function byProvider(board, filter) {
  const providers = [...new Set(connections().map((each) => each.provider))];
  const groups = await Promise.all(providers.map(async (provider) => {
    const totals = await request(totalsQuery(board), { filter: { ...filter, providers: [provider] } });
    const count = board.lanes.reduce((sum, lane) => sum + totals.board[lane].count, 0);
    return { value: provider, title: providerTitle(provider), provider, count };
  }));
  return groups.filter((group) => group.count);
}
