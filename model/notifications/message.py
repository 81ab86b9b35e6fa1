"""Defines what a notification tells.

A stored message only points to its items and events. They are loaded when it is sent, so the outbox
holds no text that an erasure would have to find.
"""

from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from uuid import UUID

from model.events.event import EventKind
from model.items.keys import Kind, Provider
from model.outbox.entry import Entry

# A message lists so many notices of one kind, and counts the rest.
MOST_OF_A_KIND = 100


class MessageType(StrEnum):
    NEWS = "NEWS"
    DIGEST = "DIGEST"
    TEST = "TEST"


class AlertKind(StrEnum):
    """These notices come of a state that has lasted, and not of an event."""

    REVIEW_OVERDUE = "REVIEW_OVERDUE"
    SCOPE_FAILING = "SCOPE_FAILING"
    SCOPE_RECOVERED = "SCOPE_RECOVERED"


@dataclass(frozen=True, slots=True)
class ScopeGroup:
    """`count` scopes of one connection have this error, or none any longer. Some are named."""

    provider: Provider
    connection: str
    names: Sequence[str]
    count: int
    error: str | None


@dataclass(frozen=True, slots=True)
class Notice:
    """It is about an item, or about scopes. An alert's `at` is when its state began."""

    kind: EventKind | AlertKind
    at: datetime
    item_id: UUID | None = None
    event_serial: int | None = None
    scopes: ScopeGroup | None = None


@dataclass(frozen=True, slots=True)
class Message:
    """`counts` are by kind, listed or not. Its events all come after the cursor `after`."""

    type: MessageType
    notices: Sequence[Notice] = ()
    counts: Mapping[str, int] = field(default_factory=dict)
    after: str | None = None

    def adding(
        self, notices: Iterable[Notice], counts: Mapping[str, int] | None = None
    ) -> "Message":
        """Give `counts` if these are only the first notices of their kinds."""
        kept, added = list(self.notices), Counter[str]()
        listed = Counter(notice.kind.value for notice in kept)
        for notice in notices:
            added[kind := notice.kind.value] += 1
            if listed[kind] + added[kind] <= MOST_OF_A_KIND:
                kept.append(notice)
        return replace(self, notices=kept, counts=Counter(self.counts) + Counter(counts or added))


@dataclass(frozen=True, slots=True, kw_only=True)
class Item:
    id: UUID
    kind: Kind
    provider: Provider
    key: str
    # An erased item has none.
    title: str | None
    url: str
    reviewers: Sequence[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class EventDetails:
    from_lane: str | None = None
    to_lane: str | None = None
    completed: bool | None = None
    people: Sequence[str] = ()
    review: str | None = None
    agent: str | None = None
    outcome: str | None = None
    cost_usd: float | None = None
    # This says why an agent is blocked.
    reason: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Notification(Entry):
    """This entry of the outbox has been claimed, with what its notices point to as it is now."""

    rule_id: UUID
    rule_name: str
    destination: str
    message: Message
    items: Mapping[UUID, Item]
    events: Mapping[int, EventDetails]
    created_at: datetime
    claimed_at: datetime

    def item_of(self, notice: Notice) -> Item | None:
        return self.items[notice.item_id] if notice.item_id else None

    def event_of(self, notice: Notice) -> EventDetails | None:
        return self.events[notice.event_serial] if notice.event_serial else None


def still_holding(
    message: Message, items: Container[UUID], events: Container[int], awaited: Container[UUID]
) -> Message:
    """Leave out what has since been deleted here, and the reviews that are no longer `awaited`."""
    kept, gone = [], Counter[str]()
    for notice in message.notices:
        present = awaited if notice.kind is AlertKind.REVIEW_OVERDUE else items
        has_item = notice.item_id is None or notice.item_id in present
        if has_item and (notice.event_serial is None or notice.event_serial in events):
            kept.append(notice)
        else:
            gone[notice.kind] += 1
    return replace(message, notices=kept, counts=Counter(message.counts) - gone)
