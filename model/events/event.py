"""Defines events. One holds no title or body, so it can outlast its item's text."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from uuid import UUID

from model.items.item import Person, ReviewState


class EventKind(StrEnum):
    OPENED = "OPENED"
    # Closing, merging and reopening say their own lanes, and are not also a move.
    MOVED = "MOVED"
    CLOSED = "CLOSED"
    MERGED = "MERGED"
    REOPENED = "REOPENED"
    # It was deleted, trashed, transferred or hidden from the credential.
    REMOVED = "REMOVED"
    RESTORED = "RESTORED"
    ASSIGNED = "ASSIGNED"
    UNASSIGNED = "UNASSIGNED"
    MARKED_DRAFT = "MARKED_DRAFT"
    MARKED_READY = "MARKED_READY"
    REVIEW_REQUESTED = "REVIEW_REQUESTED"
    REVIEWED = "REVIEWED"
    CHECKS_STARTED = "CHECKS_STARTED"
    CHECKS_PASSED = "CHECKS_PASSED"
    CHECKS_FAILED = "CHECKS_FAILED"
    # Its checks were running or had failed, and its latest commit has none.
    CHECKS_CLEARED = "CHECKS_CLEARED"
    RUN_STARTED = "RUN_STARTED"
    RUN_ENDED = "RUN_ENDED"
    # An agent's job ended as blocked, so it needs a person.
    AGENT_BLOCKED = "AGENT_BLOCKED"


CHECK_KINDS = frozenset(kind for kind in EventKind if kind.startswith("CHECKS_"))


class TimeSource(StrEnum):
    PROVIDER = "PROVIDER"
    # It happened in Laneway, as a run does, or a move on this board alone.
    LANEWAY = "LANEWAY"
    # The provider gives no time for it. This is the latest at which it can have happened.
    NOTICED = "NOTICED"


@dataclass(slots=True)
class Event:
    """Each field is a column that `EventRow` describes."""

    item_id: UUID
    kind: EventKind
    at: datetime
    time_source: TimeSource
    news: bool = False
    from_lane: str | None = None
    to_lane: str | None = None
    completed: bool | None = None
    people: tuple[Person, ...] | None = None
    review: ReviewState | None = None
    run_id: UUID | None = None

    @property
    def is_undated(self) -> bool:
        """Say whether it may be much older than its time, since Laneway was not watching."""
        return self.time_source is TimeSource.NOTICED and not self.news
