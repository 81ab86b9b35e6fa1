"""Works out where a merge request's checks, reviews and threads stand."""

from ingest.providers.gitlab.people import people
from ingest.providers.gitlab.pulls.reviewers import (
    HAS_REVIEWED,
    awaited,
    first_requested_at,
    first_reviewed_at,
    requested_at,
    reviewed_at,
)
from ingest.transport.json_fields import Json, dig, objects, text_at
from model.board.pull_lane import with_blocker
from model.items.item import CheckState, MergeBlocker, Pull, PullRequestState, ReviewState

# Laneway adds this field to an open merge request, to hold the latest answer that GitLab has given.
CONFLICTING = "conflicting"

# Anything else is open: `opened`, and `locked` for the moment of a merge.
_PULL_STATES = {"merged": PullRequestState.MERGED, "closed": PullRequestState.CLOSED}
# Anything else has not finished: running, waiting for a runner, a schedule or a person.
_CHECKS = {
    None: CheckState.NONE,
    "success": CheckState.SUCCESS,
    "skipped": CheckState.SUCCESS,
    "failed": CheckState.FAILURE,
    "canceling": CheckState.FAILURE,
    "canceled": CheckState.FAILURE,
}
_BEING_CHECKED = ("unchecked", "checking", "preparing", "approvals_syncing")
_UNCHECKED = ("unchecked", "checking", "preparing", "cannot_be_merged_recheck")


def pull_of(request: Json) -> Pull:
    # A listed reviewer's `state` is the account's, so the reviews' states are read apart.
    states = request.get("review_states") or ["" for _ in objects(request.get("reviewers"))]
    is_open = state_of(request) is PullRequestState.OPEN
    pull = Pull(
        state=state_of(request),
        draft=bool(request.get("draft") or request.get("work_in_progress")),
        head_ref=text_at(request, "source_branch") or "",
        head_sha=text_at(request, "sha") or "",
        base_ref=text_at(request, "target_branch") or "",
        checks=_checks(request),
        review=_review(request.get("approvals"), states),
        review_requested=not HAS_REVIEWED.issuperset(states),
        unresolved_threads=request.get("unresolved_threads") or 0,
        additions=dig(request, "diff_stats", "additions"),
        deletions=dig(request, "diff_stats", "deletions"),
        changed_files=dig(request, "diff_stats", "fileCount"),
        author=next(iter(people(objects([request.get("author")]))), None),
        requested_reviewers=awaited(request) if is_open else (),
        review_requested_at=requested_at(request) if is_open else None,
        reviewed_at=reviewed_at(request),
        first_review_requested_at=first_requested_at(request),
        first_reviewed_at=first_reviewed_at(request),
        conflicting=request.get(CONFLICTING),
    )
    return with_blocker(pull, _blocker(request))


def state_of(request: Json) -> PullRequestState:
    return _PULL_STATES.get(request["state"], PullRequestState.OPEN)


def is_conflicting(request: Json) -> bool | None:
    """Return None until GitLab has checked. The detailed status may name another blocker first."""
    status = request.get("detailed_merge_status")
    if status in _UNCHECKED or request.get("merge_status") in _UNCHECKED:
        return None
    # GitLab also claims conflicts where the branch is missing or has no commits of its own.
    return status != "commits_status" and bool(request.get("has_conflicts") or status == "conflict")


def _blocker(request: Json) -> MergeBlocker | None:
    """Treat an unknown status as a blocker, since GitLab's list of them is open."""
    status = request.get("detailed_merge_status")
    if status in _BEING_CHECKED:
        return MergeBlocker.UNKNOWN
    if request.get("has_conflicts") or status == "conflict":
        return MergeBlocker.CONFLICT
    return None if status in (None, "mergeable") else MergeBlocker.RULES


def _checks(request: Json) -> CheckState:
    status = text_at(request, "head_pipeline", "status")
    if not status and request.get("pipelines_hidden"):
        return CheckState.UNKNOWN
    return _CHECKS.get(status, CheckState.PENDING)


def _review(approvals: Json | None, states: list[str]) -> ReviewState:
    """Require an actual approver: paid editions say `approved` when none is needed."""
    if "requested_changes" in states:
        return ReviewState.CHANGES_REQUESTED
    if not objects(dig(approvals, "approved_by")):
        return ReviewState.COMMENTED if "reviewed" in states else ReviewState.NONE
    short = dig(approvals, "approved") is False or dig(approvals, "approvals_left")
    return ReviewState.COMMENTED if short else ReviewState.APPROVED
