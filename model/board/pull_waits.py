"""Works out what an open pull request waits for its author to do, and since when."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from enum import StrEnum

from model.board.card import PullRequestLane
from model.board.pull_lane import pull_lane
from model.items.item import CheckState, MergeBlocker, Pull, PullRequestState, ReviewState


class AttentionReason(StrEnum):
    REVIEW_REQUESTED = "REVIEW_REQUESTED"
    CHECKS_FAILED = "CHECKS_FAILED"
    CHANGES_REQUESTED = "CHANGES_REQUESTED"
    CONFLICT = "CONFLICT"
    READY_TO_MERGE = "READY_TO_MERGE"
    AGENT_WAITING = "AGENT_WAITING"
    BLOCKED = "BLOCKED"
    OVERDUE = "OVERDUE"


def waits_of(
    pull: Pull, stored: Mapping[str, str | None], noticed_at: datetime | None
) -> dict[str, str | None]:
    """Return each wait's start as ISO text: the provider's time, or else when it was noticed.

    `noticed_at` is None where Laneway did not see the pull request as it was before.
    """
    waits: dict[str, str | None] = {}
    for reason, by_provider in _reasons(pull):
        if by_provider:
            waits[reason.value] = by_provider.isoformat()
        elif reason in stored:
            waits[reason.value] = stored[reason]
        else:
            # Of a pull request that is ready when it is first read, only its approval has a time.
            approved_at = pull.reviewed_at if reason is AttentionReason.READY_TO_MERGE else None
            start = noticed_at or approved_at
            waits[reason.value] = start.isoformat() if start else None
    return waits


def _reasons(pull: Pull) -> Iterator[tuple[AttentionReason, datetime | None]]:
    if pull.state is not PullRequestState.OPEN:
        return
    if pull.checks is CheckState.FAILURE:
        yield AttentionReason.CHECKS_FAILED, None
    if pull.review is ReviewState.CHANGES_REQUESTED and not pull.changes_answered:
        yield AttentionReason.CHANGES_REQUESTED, pull.reviewed_at
    if pull.conflicting or pull.merge_blocker is MergeBlocker.CONFLICT:
        yield AttentionReason.CONFLICT, None
    elif pull_lane(pull) is PullRequestLane.READY:
        yield AttentionReason.READY_TO_MERGE, None
