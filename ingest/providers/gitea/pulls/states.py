"""Works out where a pull request's checks, reviews and threads stand."""

from ingest.providers.gitea.people import people
from ingest.providers.gitea.pulls.blockers import blocker_of
from ingest.providers.gitea.pulls.first_review import first_requested_at, first_reviewed_at
from ingest.providers.gitea.pulls.reviewers import (
    REQUEST,
    VERDICTS,
    awaited,
    changes_answered,
    requested_at,
    reviewed_at,
    standing_requests,
    submitted,
)
from ingest.transport.json_fields import Json, dig, objects, text_at
from model.board.pull_lane import with_blocker, worst_of
from model.items.item import CheckState, Person, Pull, PullRequestState, ReviewState

# These follow Gitea's own counting. Anything else is an error or a failure.
_OUTCOMES = {
    "success": CheckState.SUCCESS,
    "skipped": CheckState.SUCCESS,
    "warning": CheckState.SUCCESS,
    "pending": CheckState.PENDING,
}
_GHOST_ID = -1


def pull_of(item: Json) -> Pull:
    """Build the pull request from `item`: its issue, with the parts that `Details` adds."""
    pull, reviews = item["pull"], submitted(item["reviews"])
    is_open, draft = item["state"] == "open", is_draft(item)
    read = Pull(
        state=state_of(item["state"], merged=bool(dig(item, "pull_request", "merged"))),
        draft=draft,
        # Once the branch is deleted, only the label still has its name.
        head_ref=text_at(pull, "head", "label") or text_at(pull, "head", "ref") or "",
        head_sha=text_at(pull, "head", "sha") or "",
        base_ref=text_at(pull, "base", "ref") or "",
        checks=checks_of(item["statuses"]),
        review=_review(reviews, dig(item, "base_branch", "required_approvals") or 1),
        review_requested=bool(standing_requests(reviews)),
        unresolved_threads=unresolved_in(reviews),
        additions=pull.get("additions"),
        deletions=pull.get("deletions"),
        changed_files=pull.get("changed_files"),
        author=_author(item),
        requested_reviewers=awaited(reviews) if is_open else (),
        review_requested_at=requested_at(reviews) if is_open else None,
        reviewed_at=reviewed_at(reviews),
        first_review_requested_at=first_requested_at(item),
        first_reviewed_at=first_reviewed_at(item),
        changes_answered=is_open and changes_answered(reviews),
        # Gitea calls no draft mergeable, whether it conflicts or not.
        conflicting=not pull.get("mergeable") if is_open and not draft else None,
    )
    return with_blocker(read, blocker_of(item))


def is_draft(item: Json) -> bool:
    return bool(dig(item, "pull_request", "draft") or dig(item, "pull", "draft"))


def _author(item: Json) -> Person | None:
    """A deleted account, and the author of what was migrated from another forge, is a ghost."""
    is_ghost = item.get("original_author") or dig(item, "user", "id") == _GHOST_ID
    return None if is_ghost else next(iter(people(objects([item.get("user")]))), None)


def state_of(state: str, *, merged: bool) -> PullRequestState:
    if merged:
        return PullRequestState.MERGED
    return PullRequestState.CLOSED if state == "closed" else PullRequestState.OPEN


def checks_of(statuses: list[Json] | None) -> CheckState:
    """Combine each context's latest status: Gitea's own summary covers only one page of them."""
    if statuses is None:
        return CheckState.UNKNOWN
    return worst_of(_OUTCOMES.get(status["status"], CheckState.FAILURE) for status in statuses)


def is_failure(status: Json) -> bool:
    """Actions reports a job that was cancelled, as by a newer push, as a failure too."""
    return status["status"] not in _OUTCOMES and status.get("description") != "Has been cancelled"


def _review(reviews: list[Json], approvals_needed: int) -> ReviewState:
    """Count the official reviews, which are the latest verdicts of those whose word counts."""
    standing = [each for each in reviews if not each.get("dismissed") and each["state"] != REQUEST]
    verdicts = [
        each["state"] for each in standing if each.get("official") and each["state"] in VERDICTS
    ]
    if "REQUEST_CHANGES" in verdicts:
        return ReviewState.CHANGES_REQUESTED
    if len(verdicts) >= approvals_needed:
        return ReviewState.APPROVED
    return ReviewState.COMMENTED if standing else ReviewState.NONE


def unresolved_in(reviews: list[Json]) -> int:
    return sum(map(_unresolved, reviews))


def _unresolved(review: Json) -> int:
    """Count open threads. Each is the comments on one line, whose first names the resolver."""
    comments = sorted(objects(review.get("comments")), key=lambda each: each["id"], reverse=True)
    first = {(c.get("path"), c.get("position"), c.get("original_position")): c for c in comments}
    return sum(not comment.get("resolver") for comment in first.values())
