// What a card shows. A field that a new badge needs goes here and in schema.d.ts.

const WORK_ITEM = `__typename id key title sortKey labels updatedAt archiveReason archivedAt
  assignees { name identity } agent { agent owner } team { name }`;

const PULL_STATUS = "state draft checks review unresolvedThreads mergeBlocker";

export const ISSUE_CARD = `fragment Card on Issue {
  ${WORK_ITEM} state priority movedLocally job { id agent status result attempts }
  pullRequests { id key title ${PULL_STATUS} }
}`;

export const PULL_CARD = `fragment Card on PullRequest {
  ${WORK_ITEM} ${PULL_STATUS} lane additions deletions issues { id key title state }
}`;

export const COUNTS = "counts { active backlog todo queued blocked inProgress inReview done }";
