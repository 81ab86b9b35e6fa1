// These views are made of lanes.

/** @import { IssueState, ItemFilter, ItemKind, PullRequestLane } from "#graphql" */
/** @import { Queries, Update } from "./queries.js" */
import { ARCHIVE_QUERIES, BACKLOG_QUERIES, BOARD_QUERIES, PULL_QUERIES } from "./queries.js";

/** @typedef {IssueState | PullRequestLane} LaneName */

/**
 * @template {LaneName} [Name=LaneName]
 * @typedef {object} Board
 * @property {string} title
 * @property {string} path
 * @property {ItemKind} kind
 * @property {Name[]} lanes
 * @property {Queries<NoInfer<Name>>} queries
 * @property {"columns" | "rows"} layout
 * @property {string} empty The view says this when it has no card.
 */

export const BOARD = defineBoard({
  title: "Board",
  path: "/",
  kind: "ISSUE",
  lanes: ["QUEUED", "BLOCKED", "IN_PROGRESS", "IN_REVIEW", "DONE"],
  queries: BOARD_QUERIES,
  layout: "columns",
  empty: "Nothing is under way.",
});

export const BACKLOG = defineBoard({
  title: "Backlog",
  path: "/backlog",
  kind: "ISSUE",
  lanes: ["TODO", "BACKLOG"],
  queries: BACKLOG_QUERIES,
  layout: "rows",
  empty: "The backlog is empty.",
});

export const PULLS = defineBoard({
  title: "Pull requests",
  path: "/pulls",
  kind: "PULL_REQUEST",
  lanes: ["IN_PROGRESS", "IN_REVIEW", "READY", "MERGED"],
  queries: PULL_QUERIES,
  layout: "columns",
  empty: "There are no pull requests.",
});

export const ARCHIVE = defineBoard({
  title: "Archive",
  path: "/archive",
  kind: "ISSUE",
  lanes: ["ARCHIVED"],
  queries: ARCHIVE_QUERIES,
  layout: "rows",
  empty: "Nothing is archived.",
});

/** Returns the view that has this lane, if any has. @param {Board["kind"]} kind @param {string | null | undefined} lane */
export function boardWith(kind, lane) {
  return [BOARD, BACKLOG, PULLS, ARCHIVE].find((board) => board.kind === kind && board.lanes.some((each) => each === lane));
}

/** Returns the variables of a view's subscriptions. @param {Board} board @param {ItemFilter} filter */
export function updateVariables(board, filter) {
  return board.lanes.includes("ARCHIVED") ? { filter, archived: true } : { filter };
}

/** The status counts are of issues, so an update of pull requests has none. @param {Update["counts"]} counts */
export function issueCounts(counts) {
  return "active" in counts ? counts : undefined;
}

/**
 * Has the type checker compare a view's lanes with its operations, and then gives all views one type.
 * @template {LaneName} Name @param {Board<Name>} board
 */
function defineBoard(board) {
  return /** @type {Board} */ (/** @type {unknown} */ (board));
}
