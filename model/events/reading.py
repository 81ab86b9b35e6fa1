"""Defines the two sides from which events are derived: what was recorded, and what is read now."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from model.board.card import Card, CardFacts
from model.events.event import Event, EventKind, TimeSource
from model.items.item import CheckState, Person, Pull, ReviewState


@dataclass(slots=True)
class Recorded:
    """This is the item as its events have told it so far. Only a difference makes a new event.

    Each field is a column that `RecordedItemRow` describes.
    """

    item_id: UUID
    moved_at: datetime
    query_version: int = 0
    unwatched_read: int | None = None
    closed: bool = False
    removed: bool = False
    assignees: tuple[Person, ...] = ()
    draft: bool = False
    checks: CheckState | None = None
    head_sha: str | None = None
    review: ReviewState | None = None
    reviewers: tuple[str, ...] = ()
    review_requested: bool = False
    first_requested_at: datetime | None = None
    first_reviewed_at: datetime | None = None
    reviewed_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class PastMove:
    """A card changed its state at this time, before there were events."""

    at: datetime
    from_state: str | None
    to_state: str


@dataclass(slots=True, kw_only=True)
class Reading:
    """This is an item as it is stored now, with the card that has just been worked out for it."""

    item: CardFacts
    card: Card
    assignees: tuple[Person, ...]
    pull: Pull | None
    query_version: int
    read_number: int
    must_purge: bool = False
    # By the provider's clock, Laneway has followed the item's scope without a break since then.
    watched_since: datetime | None
    in_cold_start: bool
    recorded: Recorded | None
    past_moves: Sequence[PastMove] = ()

    @property
    def previous_update(self) -> datetime:
        """Return the update time that the item had when it was last recorded."""
        stored = self.item.stored
        return stored.updated_at if stored and self.recorded else self.item.created_at

    @property
    def is_edited(self) -> bool:
        return not self.recorded or self.item.updated_at > self.previous_update

    def noticed_at(self, now: datetime) -> datetime:
        """The provider's clock may be ahead, but no read comes before the update that it shows."""
        return max(now, self.item.updated_at)

    def event(self, kind: EventKind, at: datetime | None, now: datetime) -> Event:
        """Date it by the provider if `at` is known, or else by the item's update, or else now."""
        if at:
            return Event(self.item.id, kind, at, TimeSource.PROVIDER)
        noticed_at = self.item.updated_at if self.is_edited else now
        return Event(self.item.id, kind, noticed_at, TimeSource.NOTICED)
