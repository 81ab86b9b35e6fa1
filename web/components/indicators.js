// States, people and labels look the same wherever they appear. Each has a shape or words of its own.

/** @import { IssueState, JobResult, JobStatus, PullRequestState, Severity, WriteBackStatus } from "#graphql" */
/** @import { PullSummary } from "../api/fragments.js" */
import { h } from "../lib/dom.js";
import { hue, humanize, plural } from "../lib/format.js";
import { icon } from "./icons.js";

/** @template {string} Key @typedef {Record<Key, [shape: string, tone: string]>} IconStyles */

const MAX_ASSIGNEES = 3;

/** @type {IconStyles<string>} */
const LANES = {
  BACKLOG: ["backlog", "quiet"],
  TODO: ["todo", "quiet"],
  QUEUED: ["queued", "info"],
  BLOCKED: ["blocked", "bad"],
  IN_PROGRESS: ["half", "warn"],
  IN_REVIEW: ["mostly", "good"],
  READY: ["done", "good"],
  DONE: ["done", "accent"],
  MERGED: ["merged", "accent"],
  ARCHIVED: ["archive", "quiet"],
};
/** @type {IconStyles<JobStatus | JobResult>} */
const JOBS = {
  PENDING: LANES.QUEUED,
  RUNNING: LANES.IN_PROGRESS,
  DONE: LANES.DONE,
  COMPLETED: LANES.DONE,
  REPORTED_DONE: ["check", "quiet"],
  READY_FOR_REVIEW: LANES.IN_REVIEW,
  NOTHING_REPORTED: ["question", "warn"],
  BLOCKED: LANES.BLOCKED,
  CANCELLED: ["cancelled", "quiet"],
};
/** @type {IconStyles<PullRequestState | "DRAFT">} */
const PULLS = {
  OPEN: ["pull", "good"],
  DRAFT: ["draft", "quiet"],
  MERGED: ["merged", "accent"],
  CLOSED: ["closed", "bad"],
};
/** @type {Record<string, [shape: string, tone: string, text: string]>} */
const CHECKS = {
  PENDING: ["queued", "warn", "Checks running"],
  SUCCESS: ["check", "good", "Checks passed"],
  FAILURE: ["cross", "bad", "Checks failed"],
  UNKNOWN: ["question", "quiet", "Checks cannot be read"],
};
/** @type {Record<string, [shape: string, tone: string, text: string]>} */
const MERGE_BLOCKERS = {
  CONFLICT: ["warning", "bad", "In conflict with its base branch"],
  RULES: ["warning", "warn", "Held by the repository's rules"],
  UNKNOWN: ["question", "quiet", "Not known to be mergeable"],
};
/** @type {Record<string, string>} */
const REVIEW_TONES = { COMMENTED: "quiet", CHANGES_REQUESTED: "bad", APPROVED: "good" };
/** @type {IconStyles<Severity>} */
const SEVERITIES = { ERROR: ["blocked", "bad"], WARNING: ["warning", "warn"], INFO: ["info", "info"] };

/** This turn of the colour wheel makes `bug` red. */
const HALF_TURN = 180;

/** @type {IssueState[]} */
export const ISSUE_STATES = [
  "BACKLOG", "TODO", "QUEUED", "BLOCKED", "IN_PROGRESS", "IN_REVIEW", "DONE", "ARCHIVED",
];

/** @param {string} lane @param {{labelled?: boolean}} [options] */
export function laneIcon(lane, { labelled } = {}) {
  const [shape, tone] = LANES[lane] ?? LANES.TODO;
  return icon(shape, { tone, label: labelled ? humanize(lane) : undefined });
}

/** @param {JobStatus | JobResult} status */
export function jobIcon(status) {
  const [shape, tone] = JOBS[status];
  return icon(shape, { tone });
}

/** @param {Severity} severity */
export function severityIcon(severity) {
  const [shape, tone] = SEVERITIES[severity];
  return icon(shape, { tone, label: humanize(severity) });
}

/** @param {string} priority */
export function priorityIcon(priority) {
  const label = priority === "NONE" ? "No priority" : `${humanize(priority)} priority`;
  return icon(priority.toLowerCase(), { tone: priority === "URGENT" ? "bad" : "quiet", label });
}

/** @param {Pick<PullSummary, "state" | "draft">} pull */
export function pullState(pull) {
  return pull.draft && pull.state === "OPEN" ? "DRAFT" : pull.state;
}

/** @param {Pick<PullSummary, "state" | "draft">} pull */
export function pullIcon(pull) {
  const [shape, tone] = PULLS[pullState(pull)];
  return icon(shape, { tone, label: `${humanize(pullState(pull))} pull request` });
}

/** @param {{__typename: "Issue", lane: IssueState} | {__typename: "PullRequest", state: PullRequestState, draft: boolean}} item */
export function itemIcon(item) {
  return item.__typename === "Issue" ? laneIcon(item.lane, { labelled: true }) : pullIcon(item);
}

/** @param {PullSummary} pull @param {{spelled?: boolean}} [options] */
export function checksIndicator(pull, { spelled } = {}) {
  return statusIndicator(CHECKS[pull.checks], spelled);
}

/** @param {PullSummary} pull @param {{spelled?: boolean}} [options] */
export function mergeBlockerIndicator(pull, { spelled } = {}) {
  return statusIndicator(MERGE_BLOCKERS[pull.conflicting ? "CONFLICT" : pull.mergeBlocker ?? ""], spelled);
}

/** @param {[shape: string, tone: string, text: string] | undefined} look @param {boolean} [spelled] */
function statusIndicator(look, spelled) {
  if (!look) return null;
  const [shape, tone, label] = look;
  return spelled ? h("span.inline", icon(shape, { tone }), label) : icon(shape, { tone, label });
}

/** @param {PullSummary} pull */
export function reviewIndicator(pull) {
  const tone = REVIEW_TONES[pull.review];
  return tone ? h("span.review-state", { "data-tone": tone }, humanize(pull.review)) : null;
}

/** @param {PullSummary} pull */
export function threadsIndicator({ unresolvedThreads: threads }) {
  const label = plural(threads, "unresolved thread");
  return threads > 0 && h("span.inline", icon("comment", { label }), threads);
}

/** @param {{name: string}} person */
export function avatar({ name }) {
  const initials = name.split(/[\s._-]+/, 2).map((part) => [...part][0] ?? "");
  const props = { role: "img", "aria-label": name, title: name, style: { "--hue": hue(name) } };
  return h("span.avatar", props, initials.join("").toUpperCase());
}

/** A pull request shows its author, and an issue its assignees. @param {{author?: {name: string} | null, assignees: {name: string}[]}} item */
export function avatars({ author, assignees }) {
  return h("span.people", (author ? [author] : assignees.slice(0, MAX_ASSIGNEES)).map(avatar));
}

/** @param {string} label */
export function labelChip(label) {
  return h("span.chip.label", { style: { "--hue": hue(label) + HALF_TURN } }, h("span.clip", label));
}

/** @param {{agent: string, owner: string}} claim */
export function agentChip({ agent, owner }) {
  const title = `Says that it was written by the agent ${agent}, owned by ${owner}`;
  return h("span.chip", { title }, icon("agent", { label: "Agent" }), h("span.clip", agent));
}

/** @type {Record<WriteBackStatus, [shape: string, tone: string, label: string]>} */
export const WRITE_STATUSES = {
  PENDING: ["queued", "info", "Not sent yet"],
  SENT: ["check", "good", "Sent"],
  DROPPED: ["cancelled", "quiet", "Dropped"],
  REFUSED: ["cross", "bad", "Refused"],
  DEAD_LETTER: ["warning", "bad", "Kept failing"],
  UNKNOWN: ["question", "warn", "Outcome unknown"],
};
