// These texts say what one item adds to a figure, and on what evidence.

/** @import { StartSource } from "#graphql" */
/** @import { Child } from "../lib/dom.js" */
/** @import { AgentWork, Item } from "./lists.js" */
import { h } from "../lib/dom.js";
import { dollars, plural, timeSpan } from "../lib/format.js";
import { hours } from "./investment/effort.js";
import { themeLabel } from "./themes.js";

/** @typedef {(figures: NonNullable<Item["figures"]>, until: string) => Child} Describe */

/** @type {Record<StartSource, string>} */
const STARTS = {
  TRACKER: "its start in the tracker",
  PULL_REQUEST: "its first pull request",
  LANE: "entering its lane",
  CREATION: "its creation, as no start is known",
};

/** @param {Item} item @param {Describe} describe @param {string} until */
export function lines({ team, figures, agentWork }, describe, until) {
  if (!figures) return h("span.why.quiet", "Its figures are still being worked out.");
  return [
    h("span.why.quiet", h("bdi", team?.name ?? "No team"), " · ", describe(figures, until)),
    agentWork.length > 0 ? agentWork.map(workLine) : h("span.why.quiet", themeLabel(figures.theme), " · ", figures.themeEvidence),
  ];
}

/** @param {AgentWork} work */
function workLine({ agent, runs, unpricedRuns, knownCostUsd, feedbackRounds, mergedChanges }) {
  const cost = unpricedRuns || knownCostUsd === null ? "unknown cost" : dollars(knownCostUsd);
  return h("span.why.quiet", { key: agent }, h("bdi", agent), " · ", h("strong", cost), ` for ${plural(runs, "run")}`,
    feedbackRounds > 0 && ` · ${plural(feedbackRounds, "round")} of feedback`, mergedChanges > 0 && ` · ${plural(mergedChanges, "merged change")}`);
}

/** @type {Describe} */
export function effort({ efforts }) {
  return efforts.map(({ repo, changedLines, activeHours }, index) => [
    index > 0 && "; ",
    repo ? [h("strong", plural(changedLines, "line")), " and "] : "No pull request, ",
    activeHours ? h("strong", hours(activeHours)) : "no known hours",
    repo && ` in ${repo}`,
  ]);
}

/** @type {Describe} */
export function cycleTime({ cycleTimeHours, startSource }) {
  return cycleTimeHours === null ? "Not completed" : [h("strong", timeSpan(cycleTimeHours)), startSource && ` from ${STARTS[startSource]}`];
}

/** @type {Describe} */
export function age({ startedAt, startSource }, until) {
  return [between(startedAt, until), startSource && ` since ${STARTS[startSource]}`];
}

/** @type {Describe} */
export function reviewWait({ reviewAskedAt, firstReviewedAt }) {
  return [between(reviewAskedAt, firstReviewedAt), " until its first review"];
}

/** @type {Describe} */
export function waitSoFar({ reviewAskedAt }, until) {
  return [between(reviewAskedAt, until), " without a review"];
}

/** @type {Describe} */
export function timeToMerge({ cycleTimeHours }) {
  return [h("strong", timeSpan(cycleTimeHours)), " from opening to merge"];
}

/** @param {string | null} start @param {string | null} end */
function between(start, end) {
  return h("strong", timeSpan(start && end ? Math.max(0, Date.parse(end) - Date.parse(start)) / 3_600_000 : null));
}
