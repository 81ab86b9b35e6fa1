"""Decides which lane a pull request is in."""

from collections.abc import Iterable
from dataclasses import replace

from model.board.card import PullRequestLane
from model.items.item import CheckState, MergeBlocker, Pull, PullRequestState, ReviewState

_WORST_FIRST = (CheckState.FAILURE, CheckState.PENDING, CheckState.SUCCESS)


def pull_lane(pull: Pull) -> PullRequestLane | None:
    if pull.state is PullRequestState.MERGED:
        return PullRequestLane.MERGED
    if pull.state is PullRequestState.CLOSED:
        return None
    if pull.draft:
        return PullRequestLane.IN_PROGRESS
    if is_signed_off(pull) and not pull.merge_blocker:
        return PullRequestLane.READY
    if pull.review is not ReviewState.NONE or pull.review_requested or pull.unresolved_threads:
        return PullRequestLane.IN_REVIEW
    return PullRequestLane.IN_PROGRESS


def is_signed_off(pull: Pull) -> bool:
    """Say whether its reviewers and its checks have nothing more to ask."""
    return (
        pull.state is PullRequestState.OPEN
        and not pull.draft
        and pull.review is ReviewState.APPROVED
        and pull.checks in (CheckState.SUCCESS, CheckState.NONE)
        and not pull.unresolved_threads
    )


def with_blocker(pull: Pull, blocker: MergeBlocker | None) -> Pull:
    """Keep a blocker only if it decides the lane: providers compute it lazily, so it flickers."""
    return replace(pull, merge_blocker=blocker) if blocker and is_signed_off(pull) else pull


def worst_of(checks: Iterable[CheckState]) -> CheckState:
    return min(checks, key=_WORST_FIRST.index, default=CheckState.NONE)
