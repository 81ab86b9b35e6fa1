// These are the fields that a card shows. Add a new badge's fields here.
// One that has arguments, or an interface for its type, takes the whole board off the server's fast path.

/**
 * @typedef {import("#graphql").IssueCardFragment} Issue
 * @typedef {import("#graphql").PullCardFragment} PullRequest
 * @typedef {Issue | PullRequest} Item
 * @typedef {Issue["pullRequests"][number]} PullSummary
 * @typedef {Issue["writes"][number]} IssueWrite
 * @typedef {PullRequest["issues"][number]} IssueSummary
 */

const WORK_ITEM = `__typename id key title erased sortKey labels updatedAt archiveReason archivedAt
  assignees { name identity } agent { agent owner } team { name }`;

const PULL_STATUS = "state draft checks review unresolvedThreads mergeBlocker conflicting";

export const ISSUE_CARD = `fragment IssueCard on Issue {
  ${WORK_ITEM} state priority movedLocally job { id agent status result attempts }
  repo type estimate dueDate inLaneSince project { key name } cycle { name current endsAt }
  parent { key title erased } progress { done total } blockedBy { key }
  writes { id kind status actor actorKey state text retrying error }
  pullRequests { id key title erased ${PULL_STATUS} }
}`;

export const PULL_CARD = `fragment PullCard on PullRequest {
  ${WORK_ITEM} ${PULL_STATUS} lane additions deletions issues { id key title erased state }
  author { name } requestedReviewers { name } reviewRequestedAt
}`;
