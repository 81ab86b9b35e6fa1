"""Works out where a pull request's checks, reviews and conflicts stand."""

from collections.abc import Collection

from ingest.providers.github.partial import CHECKS, REFUSED, WORKFLOWS, is_missing
from ingest.providers.github.people import login_of, person_of
from ingest.providers.github.pulls.reviewers import (
    awaited,
    changes_answered,
    first_requested_at,
    first_reviewed_at,
    requested_at,
    reviewed_at,
)
from ingest.transport.json_fields import Json, dig, nodes
from model.board.pull_lane import with_blocker, worst_of
from model.items.item import CheckState, MergeBlocker, Pull, PullRequestState, ReviewState

# Laneway adds this field to an open pull request, to hold the latest answer that GitHub has given.
CONFLICTING = "conflicting"

_CONFLICTS = {"CONFLICTING": True, "MERGEABLE": False}
_OUTCOMES = {
    "SUCCESS": CheckState.SUCCESS,
    "NEUTRAL": CheckState.SUCCESS,
    "SKIPPED": CheckState.SUCCESS,
    "PENDING": CheckState.PENDING,
    "EXPECTED": CheckState.PENDING,
    None: CheckState.PENDING,
}


def pull_of(item: Json) -> Pull:
    is_open, author = item["state"] == "OPEN", login_of(item.get("author"))
    pull = Pull(
        state=PullRequestState(item["state"]),
        draft=bool(item["isDraft"]),
        head_ref=item["headRefName"] or "",
        head_sha=item["headRefOid"] or "",
        base_ref=item["baseRefName"] or "",
        checks=checks_of(item),
        review=review_of(item),
        review_requested=bool(dig(item, "reviewRequests", "totalCount")),
        unresolved_threads=sum(not each["isResolved"] for each in nodes(item, "reviewThreads")),
        additions=item.get("additions"),
        deletions=item.get("deletions"),
        changed_files=item.get("changedFiles"),
        author=person_of({"login": author}) if author else None,
        requested_reviewers=awaited(item) if is_open else (),
        review_requested_at=requested_at(item) if is_open else None,
        reviewed_at=reviewed_at(item),
        first_review_requested_at=first_requested_at(item),
        first_reviewed_at=first_reviewed_at(item),
        changes_answered=is_open and changes_answered(item),
        conflicting=item.get(CONFLICTING),
    )
    return with_blocker(pull, blocker_of(item))


def is_conflicting(item: Json) -> bool | None:
    """Return None while GitHub has not worked it out."""
    return _CONFLICTS.get(item.get("mergeable") or "")


def blocker_of(item: Json) -> MergeBlocker | None:
    state = item.get("mergeStateStatus", "UNKNOWN")
    if item.get("mergeable") == "CONFLICTING" or state == "DIRTY":
        return MergeBlocker.CONFLICT
    if state == "UNKNOWN":
        return MergeBlocker.UNKNOWN
    # If every run in the rollup passed, what has not is outside it: a workflow that awaits
    # approval, or that failed to start.
    unlisted = state == "UNSTABLE" and dig(item, CHECKS, "state") in (None, "SUCCESS")
    return MergeBlocker.RULES if unlisted or state in ("BLOCKED", "BEHIND") else None


def review_of(item: Json) -> ReviewState:
    verdicts = {review["state"] for review in nodes(item, "latestOpinionatedReviews")}
    # It is null unless the base branch requires reviews, and then it knows how many, and whose.
    decision = item.get("reviewDecision")
    if "CHANGES_REQUESTED" in (*verdicts, decision):
        return ReviewState.CHANGES_REQUESTED
    if "APPROVED" in (*verdicts, decision) and decision != "REVIEW_REQUIRED":
        return ReviewState.APPROVED
    # The verdict of someone who may not push is among these, and so counts as a comment.
    reviewed = any(review["state"] != "DISMISSED" for review in nodes(item, "reviews"))
    return ReviewState.COMMENTED if reviewed else ReviewState.NONE


def checks_of(item: Json) -> CheckState:
    """Judge check by check: GitHub's own summary also counts runs that a later one replaced."""
    if is_missing(item, CHECKS):
        return CheckState.UNKNOWN
    if not (rollup := item.get(CHECKS)):
        return CheckState.NONE
    outcomes = (run.get("conclusion") or run.get("state") for run in latest_runs(item) or [rollup])
    return worst_of(_OUTCOMES.get(each, CheckState.FAILURE) for each in outcomes)


def latest_runs(item: Json) -> list[Json]:
    """Return each check's latest run, in the order in which the checks first started."""
    runs = sorted(nodes(item, CHECKS, "contexts"), key=_start_order)
    return list({_check_identity(run, item.get(REFUSED, ())): run for run in runs}.values())


def _start_order(run: Json) -> tuple[bool, str]:
    """Order runs by their start. One that is still queued has none, and is the newest."""
    time = run.get("startedAt") or run.get("createdAt") or ""
    return not time and not run.get("conclusion"), time


def _check_identity(run: Json, refused: Collection[str]) -> tuple[str | None, ...]:
    """Return what one check's runs share. Two workflows may each have a job of the same name."""
    if "context" in run:
        return (run["context"],)
    suite = run.get("checkSuite")
    if workflow := dig(suite, WORKFLOWS):
        return run["name"], dig(workflow, "workflow", "name"), workflow.get("event")
    return run["name"], dig(suite, "id") if WORKFLOWS in refused else dig(suite, "app", "slug")
