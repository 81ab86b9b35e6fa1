// These are the operations behind the views that are made of lanes. Aliases give issues and pull
// requests one shape, and put each lane under its name.

/** @import { ItemFilter } from "#graphql" */
/** @import { Operation, ResultOf, VariablesOf } from "../api/graphql.js" */
import { ISSUE_CARD, PULL_CARD } from "../api/fragments.js";
import { graphql } from "../api/graphql.js";

const COUNTS = "counts { active backlog todo queued blocked inProgress inReview done }";
const PULL_COUNTS = "counts { inProgress inReview ready merged }";
const PAGE_INFO = "pageInfo { hasNextPage endCursor }";
const ISSUES = `{ count cards: issues(first: $first) { nodes { ...IssueCard } ${PAGE_INFO} } }`;
const PULLS = `{ count cards: pullRequests(first: $first) { nodes { ...PullCard } ${PAGE_INFO} } }`;

const ISSUE_QUERIES = {
  nextPage: graphql(`query LanesNextIssues($filter: ItemFilter, $lane: IssueState!, $first: Int!, $after: String) {
    board(filter: $filter) {
      lane(state: $lane) { cards: issues(first: $first, after: $after) { nodes { ...IssueCard } ${PAGE_INFO} } }
    }
  } ${ISSUE_CARD}`),
  updates: graphql(`subscription IssueUpdates($filter: ItemFilter, $since: String, $archived: Boolean! = false) {
    update: lanes(filter: $filter, since: $since, archived: $archived) {
      revision reset ${COUNTS} changes { id: issueId to card: issue { ...IssueCard } }
    }
  } ${ISSUE_CARD}`),
  countUpdates: graphql(`subscription IssueCountUpdates($filter: ItemFilter, $since: String, $archived: Boolean! = false) {
    update: lanes(filter: $filter, since: $since, archived: $archived) { revision reset ${COUNTS} }
  }`),
};

export const BOARD_QUERIES = {
  ...ISSUE_QUERIES,
  firstPage: graphql(`query LanesOfBoard($filter: ItemFilter, $first: Int!) {
    board(filter: $filter) {
      revision ${COUNTS}
      QUEUED: lane(state: QUEUED) ${ISSUES}
      BLOCKED: lane(state: BLOCKED) ${ISSUES}
      IN_PROGRESS: lane(state: IN_PROGRESS) ${ISSUES}
      IN_REVIEW: lane(state: IN_REVIEW) ${ISSUES}
      DONE: lane(state: DONE) ${ISSUES}
    }
  } ${ISSUE_CARD}`),
  totals: graphql(`query TotalsOfBoard($filter: ItemFilter) {
    board(filter: $filter) {
      revision ${COUNTS}
      QUEUED: lane(state: QUEUED) { count }
      BLOCKED: lane(state: BLOCKED) { count }
      IN_PROGRESS: lane(state: IN_PROGRESS) { count }
      IN_REVIEW: lane(state: IN_REVIEW) { count }
      DONE: lane(state: DONE) { count }
    }
  }`),
};

export const BACKLOG_QUERIES = {
  ...ISSUE_QUERIES,
  firstPage: graphql(`query LanesOfBacklog($filter: ItemFilter, $first: Int!) {
    board(filter: $filter) { revision ${COUNTS} TODO: lane(state: TODO) ${ISSUES} BACKLOG: lane(state: BACKLOG) ${ISSUES} }
  } ${ISSUE_CARD}`),
  totals: graphql(`query TotalsOfBacklog($filter: ItemFilter) {
    board(filter: $filter) { revision ${COUNTS} TODO: lane(state: TODO) { count } BACKLOG: lane(state: BACKLOG) { count } }
  }`),
};

export const ARCHIVE_QUERIES = {
  ...ISSUE_QUERIES,
  firstPage: graphql(`query LanesOfArchive($filter: ItemFilter, $first: Int!) {
    board(filter: $filter) { revision ${COUNTS} ARCHIVED: lane(state: ARCHIVED) ${ISSUES} }
  } ${ISSUE_CARD}`),
  totals: graphql(`query TotalsOfArchive($filter: ItemFilter) {
    board(filter: $filter) { revision ${COUNTS} ARCHIVED: lane(state: ARCHIVED) { count } }
  }`),
};

export const PULL_QUERIES = {
  firstPage: graphql(`query LanesOfPulls($filter: ItemFilter, $first: Int!) {
    board: pullRequestBoard(filter: $filter) {
      revision
      IN_PROGRESS: lane(lane: IN_PROGRESS) ${PULLS}
      IN_REVIEW: lane(lane: IN_REVIEW) ${PULLS}
      READY: lane(lane: READY) ${PULLS}
      MERGED: lane(lane: MERGED) ${PULLS}
    }
  } ${PULL_CARD}`),
  totals: graphql(`query TotalsOfPulls($filter: ItemFilter) {
    board: pullRequestBoard(filter: $filter) {
      revision
      IN_PROGRESS: lane(lane: IN_PROGRESS) { count }
      IN_REVIEW: lane(lane: IN_REVIEW) { count }
      READY: lane(lane: READY) { count }
      MERGED: lane(lane: MERGED) { count }
    }
  }`),
  nextPage: graphql(`query LanesNextPulls($filter: ItemFilter, $lane: PullRequestLane!, $first: Int!, $after: String) {
    board: pullRequestBoard(filter: $filter) {
      lane(lane: $lane) { cards: pullRequests(first: $first, after: $after) { nodes { ...PullCard } ${PAGE_INFO} } }
    }
  } ${PULL_CARD}`),
  updates: graphql(`subscription PullUpdates($filter: ItemFilter, $since: String) {
    update: pullRequestLanes(filter: $filter, since: $since) {
      revision reset ${PULL_COUNTS} changes { id: pullRequestId to card: pullRequest { ...PullCard } }
    }
  } ${PULL_CARD}`),
  countUpdates: graphql(`subscription PullCountUpdates($filter: ItemFilter, $since: String) {
    update: pullRequestLanes(filter: $filter, since: $since) { revision reset ${PULL_COUNTS} }
  }`),
};

/**
 * @typedef {ResultOf<typeof ISSUE_QUERIES.updates | typeof PULL_QUERIES.updates>["update"]} Update
 * @typedef {ResultOf<typeof ISSUE_QUERIES.nextPage | typeof PULL_QUERIES.nextPage>["board"]["lane"]["cards"]} Page
 * @typedef {ResultOf<typeof BOARD_QUERIES.totals>["board"]["counts"]} IssueCounts
 */

/**
 * A view's operations must select each of its lanes.
 * @template {string} Name
 * @typedef {object} Queries
 * @property {Operation<Snapshot<Name, {count: number, cards: Page}>, {filter: ItemFilter, first: number}>} firstPage
 * @property {Operation<Snapshot<Name, {count: number}>, {filter: ItemFilter}>} totals
 * @property {Operation<{board: {lane: {cards: Page}}}, {filter: ItemFilter, lane: Name, first: number, after: string | null}>} nextPage
 * @property {Operation<{update: Update}, UpdateVariables>} updates
 * @property {Operation<{update: Omit<Update, "changes">}, UpdateVariables>} countUpdates
 */

/**
 * @template {string} Name @template Lane
 * @typedef {{board: {revision: string, counts?: IssueCounts} & Record<Name, Lane>}} Snapshot
 */

/** @typedef {VariablesOf<typeof ISSUE_QUERIES.updates>} UpdateVariables */
