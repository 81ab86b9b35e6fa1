/** @import { EventKind } from "#graphql" */

/** @type {Record<EventKind, string>} */
export const EVENTS = {
  AGENT_BLOCKED: "An agent needs a person",
  OPENED: "Opened",
  MOVED: "Moved",
  CLOSED: "Closed",
  MERGED: "Merged",
  REOPENED: "Reopened",
  REMOVED: "Removed",
  RESTORED: "Restored",
  ASSIGNED: "Assigned",
  UNASSIGNED: "Unassigned",
  MARKED_DRAFT: "Marked as a draft",
  MARKED_READY: "Marked as ready",
  REVIEW_REQUESTED: "Review requested",
  REVIEWED: "Reviewed",
  CHECKS_STARTED: "Checks began",
  CHECKS_PASSED: "Checks passed",
  CHECKS_FAILED: "Checks failed",
  CHECKS_CLEARED: "No checks any longer",
  RUN_STARTED: "A run began",
  RUN_ENDED: "A run ended",
};

/** @type {Record<string, string>} */
export const NOTICES = {
  ...EVENTS,
  REVIEW_OVERDUE: "A review is overdue",
  SCOPE_FAILING: "A scope is failing",
  SCOPE_RECOVERED: "A scope is read again",
};
