// The URL names a figure, and this reads the items behind it.

/** @import { Measure, Theme } from "#graphql" */
/** @import { ResultOf } from "../api/graphql.js" */
/** @import { List } from "../reports/item-list.js" */
import { request } from "../api/client.js";
import { RANGE } from "../api/data-range.js";
import { graphql } from "../api/graphql.js";
import { dateRange } from "../components/time.js";
import { humanize } from "../lib/format.js";
import { LISTED_ITEM } from "../reports/item-list.js";
import { periodNotice } from "../reports/range-notices.js";
import { NAME } from "../teams/names.js";
import * as describe from "./item-figures.js";
import { currentScope } from "./scope.js";

const ITEMS = graphql(`query FigureItems(
  $measure: Measure!, $since: DateTime, $until: DateTime, $team: ID, $noTeam: Boolean!, $theme: Theme,
  $repo: String, $noRepo: Boolean!, $otherRepo: String, $agent: String, $filter: ItemFilter, $after: String
) {
  range: dataRange(since: $since) ${RANGE}
  items: figureItems(
    measure: $measure, since: $since, until: $until, team: $team, noTeam: $noTeam, theme: $theme,
    repo: $repo, noRepo: $noRepo, otherRepo: $otherRepo, agent: $agent, filter: $filter, after: $after
  ) {
    totalCount pageInfo { hasNextPage endCursor }
    agentWork { itemId agent runs unpricedRuns knownCostUsd feedbackRounds mergedChanges }
    nodes {
      ${LISTED_ITEM} team ${NAME}
      figures {
        theme themeEvidence startedAt startSource cycleTimeHours reviewAskedAt firstReviewedAt
        efforts { repo changedLines activeHours }
      }
    }
  }
}`);

/** @typedef {ResultOf<typeof ITEMS>["items"]["agentWork"][number]} AgentWork */
/** @typedef {ResultOf<typeof ITEMS>["items"]["nodes"][number] & {agentWork: AgentWork[]}} Item */

/** @type {Record<Measure, [title: string, describe: describe.Describe]>} */
const MEASURES = {
  EFFORT: ["Finished work", describe.effort],
  REPO_FLOW: ["Shared by a team", describe.effort],
  SHARED_UNITS: ["In both repositories", describe.effort],
  COMPLETED: ["Completed", describe.cycleTime],
  IN_PROGRESS: ["In progress", describe.age],
  FIRST_REVIEW: ["First reviewed", describe.reviewWait],
  AWAITING_REVIEW: ["Awaiting a first review", describe.waitSoFar],
  MERGED: ["Merged", describe.timeToMerge],
  AGENT_TAKEN: ["Taken", describe.cycleTime],
  AGENT_MERGED: ["Merged", describe.cycleTime],
  AGENT_BLOCKED: ["Blocked", describe.cycleTime],
  AGENT_REVERTED: ["Reverted", describe.cycleTime],
  AGENT_FEEDBACK: ["Given feedback", describe.cycleTime],
  AGENT_COMPLETED: ["Completed", describe.cycleTime],
  PEOPLE_COMPLETED: ["Completed by people", describe.cycleTime],
};

/** Returns the list that the URL's parameters ask for. @param {URLSearchParams} params @returns {List<Item> | undefined} */
export function listFor(params) {
  const measure = /** @type {Measure} */ (params.get("items")?.toUpperCase());
  if (!Object.hasOwn(MEASURES, measure)) return undefined;
  const [heading, describeItem] = MEASURES[measure];
  const { of: team, repo, to: otherRepo, agent, theme, label, type, project, scope } = Object.fromEntries(params);
  const [since, until] = [timeIn(params, "since"), timeIn(params, "until")];
  const [noTeam, noRepo] = ["team", "repo"].map((name) => params.getAll("no").includes(name));
  const args = { measure, since, until, team, noTeam, repo, noRepo, otherRepo, agent, theme: /** @type {Theme} */ (theme?.toUpperCase()) };
  const only = (/** @type {string | undefined} */ value) => (value ? [value] : undefined);
  const filter = { labels: only(label), types: only(type), projects: only(project), repos: only(scope) };
  const isMoment = measure === "IN_PROGRESS" || measure === "AWAITING_REVIEW";
  return {
    title: (nameOf) => [
      heading, agent, noTeam ? "No team" : team && nameOf(team), theme && humanize(theme),
      noRepo ? "No pull request" : [repo, otherRepo].filter(Boolean).join(" → "), label, type, project, scope,
    ].filter(Boolean).join(" · "),
    since,
    when: isMoment ? `on ${dateRange(until, until)}` : dateRange(since, until),
    note: measure === "EFFORT" && Boolean(repo) && "Work in several repositories is listed under each, and counts as a unit only in the largest.",
    async read({ after }) {
      const { items, range } = await request(ITEMS, { ...args, filter, after });
      const nodes = items.nodes.map((item) => ({ ...item, agentWork: items.agentWork.filter(({ itemId }) => itemId === item.id) }));
      return { items: { ...items, nodes }, range };
    },
    csv: () => ["figureItems", { ...args, ...filter }],
    notices: (range) => periodNotice(range, since),
    describe: (item) => describe.lines(item, describeItem, until),
  };
}

/** A link that was typed may have no time of its own, and then takes the page's. @param {URLSearchParams} params @param {"since" | "until"} name */
function timeIn(params, name) {
  return new Date(params.get(name) ?? "").toJSON() ?? currentScope()[name];
}
