// A facet is a way to filter or group cards. A row here makes a filter menu and a URL parameter.

/** @import { Grouping, ItemFilter, Provider } from "#graphql" */
/** @import { ResultOf } from "../../api/graphql.js" */
/** @import { Board } from "../boards.js" */
import { request } from "../../api/client.js";
import { graphql } from "../../api/graphql.js";
import { connections, providerTitle, workspace } from "../../api/workspace.js";
import { ISSUE_STATES } from "../../components/indicators.js";
import { findTeam, KNOWN_TEAM } from "../../teams/names.js";

const TEAM_NAMES = graphql(`query TeamNames { names: teams { value: id title: label ...KnownTeam } } ${KNOWN_TEAM}`);

/**
 * @typedef {ResultOf<typeof GROUPS>["groups"][number]} Group
 * @typedef {ResultOf<typeof TEAM_NAMES>["names"][number]} NamedValue
 */

/**
 * @typedef {object} Facet
 * @property {string} param The URL has this parameter once for each value.
 * @property {string} title
 * @property {"providers" | "repos" | "teams" | "labels" | "assignees" | "agents" | "projects" | "cycles" | "parents" | "types" | "authors" | "reviewers"} field
 * @property {Grouping} [grouping]
 * @property {string} [none] Items without a value are listed under this title.
 * @property {boolean} [swimlanes]
 * @property {boolean} [isOfPeople] Its value `@me` stands for the viewer.
 * @property {boolean} [isUnderMore] Its menu is in the toolbar only while it is in use.
 * @property {{value: string, title: string}} [relative] This value stands for others, and is listed first.
 * @property {typeof TEAM_NAMES} [names] Where values are ids, this query reads their titles.
 * @property {(value: string, names: NamedValue[]) => string | undefined} [resolveId] It returns the id that a key, or a former id, stands for.
 */

const ME = "@me";
const OF_PEOPLE = { swimlanes: true, isOfPeople: true, relative: { value: ME, title: "Me" } };
const UNDER_MORE = { swimlanes: true, isUnderMore: true };

/** @type {Facet[]} */
export const FACETS = [
  {
    param: "team", title: "Team", field: "teams", grouping: "TEAM", none: "No team", swimlanes: true,
    names: TEAM_NAMES,
    resolveId: (value, names) => findTeam(value, names)?.id,
  },
  { param: "assignee", title: "Assignee", field: "assignees", grouping: "ASSIGNEE", none: "Unassigned", ...OF_PEOPLE },
  { param: "label", title: "Label", field: "labels", grouping: "LABEL", none: "No label" },
  { param: "agent", title: "Agent", field: "agents", grouping: "AGENT", none: "No agent", swimlanes: true },
  { param: "scope", title: "Scope", field: "repos", grouping: "SCOPE", swimlanes: true },
  { param: "provider", title: "Provider", field: "providers" },
  { param: "project", title: "Project", field: "projects", grouping: "PROJECT", none: "No project", ...UNDER_MORE },
  {
    param: "cycle", title: "Cycle", field: "cycles", grouping: "CYCLE", none: "No cycle", ...UNDER_MORE,
    relative: { value: "current", title: "Current" },
  },
  { param: "parent", title: "Parent", field: "parents", grouping: "PARENT", none: "No parent", ...UNDER_MORE },
  { param: "type", title: "Type", field: "types", grouping: "TYPE", none: "No type", ...UNDER_MORE },
  { param: "author", title: "Author", field: "authors", grouping: "AUTHOR", none: "No author", ...UNDER_MORE, ...OF_PEOPLE },
  { param: "reviewer", title: "Reviewer", field: "reviewers", grouping: "REVIEWER", none: "No reviewer", ...UNDER_MORE, ...OF_PEOPLE },
];

/** Given to `urlWith`, this removes every filter. */
export const NO_FILTERS = Object.fromEntries(
  ["q", "no", ...FACETS.map((facet) => facet.param)].map((param) => [param, null]));

export const GROUP_PAGE_SIZE = 100;

const GROUPS = graphql(`query Groups(
  $by: Grouping!, $filter: ItemFilter, $kind: ItemKind!, $states: [IssueState!], $first: Int!, $search: String!
) {
  groups(by: $by, filter: $filter, kind: $kind, states: $states, first: $first, search: $search, onlyFiltered: true) {
    value title provider count
  }
}`);

/** @param {URLSearchParams} params @returns {ItemFilter} */
export function filterFrom(params) {
  const filter = FACETS.reduce((filter, facet) => narrowed(filter, facet, chosen(facet, params)), /** @type {ItemFilter} */ ({}));
  const search = params.get("q")?.trim();
  return search ? { ...filter, search } : filter;
}

/**
 * Returns a copy of `filter` that asks for these values of one facet. Null stands for "has none".
 * @param {ItemFilter} filter @param {Facet} facet @param {(string | null)[]} values
 */
export function narrowed(filter, { field, grouping, isOfPeople }, values) {
  const result = { ...filter };
  // The server is given accounts, so that no response that it may share depends on who asks.
  const accounts = workspace.value?.viewer.accounts;
  const named = values.filter((value) => value !== null)
    .flatMap((value) => (isOfPeople && value.toLowerCase() === ME && accounts?.length ? accounts : value));
  // The server refuses a provider that it does not know.
  if (named.length && field === "providers") result.providers = /** @type {Provider[]} */ (named);
  if (named.length && field !== "providers") result[field] = named;
  if (values.includes(null) && grouping && grouping !== "SCOPE") result.without = [...(filter.without ?? []), grouping];
  return result;
}

/** Null stands for "has none". @param {Facet} facet @param {URLSearchParams} params @returns {(string | null)[]} */
export function chosen(facet, params) {
  if (facet.none && params.getAll("no").includes(facet.param)) return [null];
  const values = params.getAll(facet.param).map((value) => value.trim()).filter(Boolean);
  return facet.field === "providers" ? values.map((value) => value.toUpperCase()) : values;
}

/**
 * Returns the values that a board's cards have, most used first. If `filter` names values, only those count.
 * @param {Facet} facet @param {Board} board @param {ItemFilter} filter
 * @param {{first?: number, search?: string}} [options]
 * @returns {Promise<{groups: Group[], isCutOff: boolean}>}
 */
export async function groupsOf(facet, board, filter, { first = GROUP_PAGE_SIZE, search = "" } = {}) {
  if (!facet.grouping) return { groups: await byProvider(board, filter), isCutOff: false };
  const states = board.kind === "ISSUE" ? ISSUE_STATES.filter((state) => board.lanes.includes(state)) : null;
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
    const totals = await request(board.queries.totals, { filter: { ...filter, providers: [provider] } });
    const count = board.lanes.reduce((sum, lane) => sum + totals.board[lane].count, 0);
    return { value: provider, title: providerTitle(provider), provider, count };
  }));
  return groups.filter((group) => group.count);
}
