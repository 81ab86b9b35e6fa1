// The views that are made of lanes.

/**
 * @typedef {object} Board
 * @property {string} title
 * @property {string} path
 * @property {"ISSUE" | "PULL_REQUEST"} kind
 * @property {string[]} lanes
 * @property {"columns" | "rows"} layout
 * @property {string} empty What to say when it has no card.
 */

/** @type {Board} */
export const BOARD = {
  title: "Board",
  path: "/",
  kind: "ISSUE",
  lanes: ["QUEUED", "BLOCKED", "IN_PROGRESS", "IN_REVIEW", "DONE"],
  layout: "columns",
  empty: "Nothing is under way.",
};

/** @type {Board} */
export const BACKLOG = {
  title: "Backlog",
  path: "/backlog",
  kind: "ISSUE",
  lanes: ["TODO", "BACKLOG"],
  layout: "rows",
  empty: "The backlog is empty.",
};

/** @type {Board} */
export const PULLS = {
  title: "Pull requests",
  path: "/pulls",
  kind: "PULL_REQUEST",
  lanes: ["IN_PROGRESS", "IN_REVIEW", "READY", "MERGED"],
  layout: "columns",
  empty: "There are no pull requests.",
};

/** @type {Board} */
export const ARCHIVE = {
  title: "Archive",
  path: "/archive",
  kind: "ISSUE",
  lanes: ["ARCHIVED"],
  layout: "rows",
  empty: "Nothing is archived.",
};

/** The view that has this lane, if any has. @param {Board["kind"]} kind @param {string | null | undefined} lane */
export function boardWith(kind, lane) {
  return [BOARD, BACKLOG, PULLS, ARCHIVE].find((board) => board.kind === kind && board.lanes.some((each) => each === lane));
}
