"""Works out when work began and when it asked for a review."""

from datetime import datetime
from enum import StrEnum

from model.board.card import IssueState
from model.events.event import EventKind
from model.figures.facts import FigureFacts
from model.items.keys import Kind

_WORKING = (IssueState.IN_PROGRESS, IssueState.IN_REVIEW)


class StartSource(StrEnum):
    TRACKER = "TRACKER"
    PULL_REQUEST = "PULL_REQUEST"
    # Only a label says that the issue was being worked on.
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
    if item.first_worked_at:
        return item.first_worked_at, StartSource.LANE
    if item.completed_at or (not ended_at and item.lane in _WORKING):
        return item.created_at, StartSource.CREATION
    return None, None


def in_progress_from(
    item: FigureFacts, started_at: datetime | None, source: StartSource | None
) -> datetime | None:
    """An issue that was closed with no known start may never have been in progress."""
    if item.kind == Kind.PULL_REQUEST or item.is_gone or not started_at:
        return None
    if item.ended_at:
        was_under_way = source is not StartSource.CREATION
    else:
        was_under_way = item.lane in (*_WORKING, IssueState.BLOCKED)
    return max([started_at, *_times_of(item, EventKind.REOPENED)]) if was_under_way else None


def review_asked_at(pull: FigureFacts) -> datetime | None:
    """Return when its wait for a first review began, or None if it has never waited."""
    if pull.kind == Kind.ISSUE or pull.is_gone:
        return None
    requested_at, reviewed_at = pull.first_review_requested_at, pull.first_reviewed_at
    if requested_at and reviewed_at and requested_at > reviewed_at:
        requested_at = None
    # A verdict that the provider did not date as the first has still ended the wait.
    is_unwanted = pull.has_verdict or pull.is_draft or (pull.ended_at and not requested_at)
    if is_unwanted and not reviewed_at:
        return None
    ready = _times_of(pull, EventKind.MARKED_READY)
    before_review = (at for at in ready if not reviewed_at or at <= reviewed_at)
    return max([requested_at or pull.created_at, *before_review])


def hours_open(item: FigureFacts, start: datetime, end: datetime) -> float:
    """Leave out the time for which the item was closed before it was reopened."""
    hours, closed_at = hours_between(start, end), None
    for at, kind in item.events:
        if kind == EventKind.REOPENED and closed_at:
            hours -= hours_between(max(closed_at, start), min(at, end))
        closed_at = at if kind == EventKind.CLOSED else None
    return max(0.0, hours)


def hours_between(start: datetime, end: datetime) -> float:
    """A tracker lets people date a start after the end, and no duration is less than none."""
    return max(0.0, (end - start).total_seconds() / 3600)


def _times_of(item: FigureFacts, kind: EventKind) -> list[datetime]:
    return [at for at, each in item.events if each == kind]
