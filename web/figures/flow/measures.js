// Each measure of flow is a chart, and a column of the tables.

/** @import { Measure } from "#graphql" */
/** @import { Durations, Flow } from "../queries.js" */

/**
 * @typedef {object} FlowMeasure
 * @property {string} title
 * @property {string} about
 * @property {Measure} items
 * @property {string} noun This is what it counts or times.
 * @property {boolean} [isTimed] Its figure is durations, and not a count.
 * @property {(flow: Flow) => number | Durations} of
 */

/** @type {FlowMeasure[]} */
export const CHARTED = [
  { title: "Throughput", about: "Issues completed", items: "COMPLETED", noun: "issue", of: (flow) => flow.throughput },
  { title: "Cycle time", about: "From an issue’s start to its completion", items: "COMPLETED", noun: "issue", isTimed: true, of: (flow) => flow.cycleTime },
  { title: "In progress", about: "Issues under way at the week’s end", items: "IN_PROGRESS", noun: "issue", of: (flow) => flow.workInProgress },
  { title: "Age in progress", about: "From an issue’s start to the week’s end", items: "IN_PROGRESS", noun: "issue", isTimed: true, of: (flow) => flow.workInProgressAge },
  { title: "Wait for review", about: "Until a pull request’s first review", items: "FIRST_REVIEW", noun: "pull request", isTimed: true, of: (flow) => flow.firstReviewWait },
  { title: "Time to merge", about: "From opening a pull request to its merge", items: "MERGED", noun: "pull request", isTimed: true, of: (flow) => flow.timeToMerge },
];

/** A wait that has not ended is in no median, so the tables count those too. @type {Pick<FlowMeasure, "title" | "items" | "isTimed" | "of">[]} */
export const TABULATED = [...CHARTED, { title: "Awaiting review", items: "AWAITING_REVIEW", of: (flow) => flow.awaitingReview.count }];

/** Returns how many items are behind a figure. @param {number | Durations} figure */
export function countOf(figure) {
  return typeof figure === "number" ? figure : figure.count;
}
