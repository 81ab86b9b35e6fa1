"""Works out, from the provider's own times, when work began and when it asked for a review."""

from datetime import datetime
from enum import StrEnum

from model.board.card import IssueState
from model.figures.facts import FigureFacts
from model.items.keys import Kind

_WORKING = (IssueState.IN_PROGRESS, IssueState.IN_REVIEW)


class StartSource(StrEnum):
    TRACKER = "TRACKER"
    PULL_REQUEST = "PULL_REQUEST"
    # Only a label says that this open issue is being worked on.
    LANE = "LANE"
    CREATION = "CREATION"


def start_of(item: FigureFacts) -> tuple[datetime | None, StartSource | None]:
    """Return when work began and what says so, or nothing for an issue that is yet to begin."""
    if item.kind == Kind.PULL_REQUEST:
        return item.created_at, StartSource.PULL_REQUEST
    ended_at, opened_at = item.ended_at, item.first_pull_opened_at
    if item.started_at:
        return item.started_at, StartSource.TRACKER
    if opened_at and (not ended_at or opened_at <= ended_at):
        return opened_at, StartSource.PULL_REQUEST
    if not ended_at and item.lane in _WORKING and item.in_lane_since:
        return item.in_lane_since, StartSource.LANE
    if item.completed_at or (not ended_at and item.lane in _WORKING):
        return item.created_at, StartSource.CREATION
    return None, None


def in_progress_from(
    item: FigureFacts, started_at: datetime | None, source: StartSource | None
) -> datetime | None:
    """An issue that was closed with no known start may never have been in progress."""
    if item.kind == Kind.PULL_REQUEST or item.is_gone:
        return None
    if item.ended_at:
        return None if source is StartSource.CREATION else started_at
    is_under_way = not item.is_archived and item.lane in (*_WORKING, IssueState.BLOCKED)
    return started_at if is_under_way else None


def review_asked_at(pull: FigureFacts) -> datetime | None:
    """Return when its wait for a first review began: at the first request, or else its opening."""
    if pull.kind == Kind.ISSUE or pull.is_gone:
        return None
    requested_at, reviewed_at = pull.first_review_requested_at, pull.first_reviewed_at
    if reviewed_at:
        return requested_at if requested_at and requested_at <= reviewed_at else pull.created_at
    # A verdict that the provider did not date as the first has still ended the wait.
    if pull.has_verdict:
        return None
    if pull.ended_at:
        return requested_at
    return None if pull.is_draft or pull.is_archived else requested_at or pull.created_at


def hours_between(start: datetime, end: datetime) -> float:
    """A tracker lets people date a start after the end, and no duration is less than none."""
    return max(0.0, (end - start).total_seconds() / 3600)
