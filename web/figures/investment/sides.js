// The Sankey's outer columns are its sides: teams, and repositories. Each is added up and folded here.

/** @import { Theme } from "#graphql" */
/** @import { EffortTotals, InvestmentFlow } from "../queries.js" */

/**
 * @typedef {object} Side
 * @property {"team" | "repo"} name
 * @property {string} title
 * @property {string} several
 * @property {string} none Work that has none goes by this name.
 * @property {number} drawn At most this many nodes are drawn, besides that of work that has none.
 * @property {(flow: InvestmentFlow) => {id: string, name: string} | null} of
 */

/** @type {Side} */
export const TEAMS = { name: "team", title: "Team", several: "teams", none: "No team", drawn: 10, of: ({ team }) => team };
/** @type {Side} */
export const REPOS = {
  name: "repo", title: "Repository", several: "repositories", none: "No pull request", drawn: 11,
  of: ({ repo }) => (repo === null ? null : { id: repo, name: repo }),
};

/** @typedef {{id: string | null, name: string, total: number, byTheme: Partial<Record<Theme, number>>}} Member */

/**
 * Returns a side's members, the largest first and work that has none last.
 * @param {InvestmentFlow[]} flows @param {Side} side @param {keyof EffortTotals} field @returns {Member[]}
 */
export function membersOf(flows, side, field) {
  return [...Map.groupBy(flows, (flow) => side.of(flow)?.id ?? null)].map(([id, own]) => {
    /** @type {Member} */
    const member = { id, name: side.of(own[0])?.name ?? side.none, total: 0, byTheme: {} };
    for (const flow of own) {
      member.total += flow[field];
      member.byTheme[flow.theme] = (member.byTheme[flow.theme] ?? 0) + flow[field];
    }
    return member;
  }).sort((a, b) => Number(a.id === null) - Number(b.id === null) || b.total - a.total || a.name.localeCompare(b.name));
}

/**
 * Returns the small members that are drawn as one. That is never a single one, nor work that has none.
 * @param {Member[]} members @param {Side} side
 */
export function folded(members, { drawn }) {
  const named = members.filter(({ id, total }) => id !== null && total > 0);
  return named.length > drawn ? named.slice(drawn - 1) : [];
}
