"""Reads of items: waiting, claimed and stored."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from model.items.item import ItemSnapshot
from model.items.keys import Handle
from model.sync.run import DeliveryResult, Feed
from model.webhooks.delivery import Hint


@dataclass(frozen=True, slots=True)
class ReceivedDelivery:
    """A delivery, verified and parsed or refused, before it is gated and queued."""

    event: str
    result: DeliveryResult
    detail: str = ""
    hints: tuple[Hint, ...] = ()


@dataclass(frozen=True, slots=True)
class ReadStart:
    """It is taken before a read's first request. A later one has a higher `number`.

    `at` is by the database's clock, which may step back, so it never decides an order.
    """

    number: int
    at: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class QueuedRead:
    """A queued read that one reader holds. `handle` is the best that is known of the item now."""

    id_or_key: str
    generation: int
    handle: Handle
    feed: Feed
    moved: bool = False
    on_demand: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredItem:
    """What the order guard needs of a mirrored item."""

    id: UUID
    handle: Handle
    holds_key: bool
    scope_id: UUID | None
    updated_at: datetime
    read_number: int
    digest: str


@dataclass(frozen=True, slots=True)
class ItemWrite:
    id: UUID
    snapshot: ItemSnapshot
    scope_id: UUID | None
    digest: str


@dataclass(frozen=True, slots=True)
class LoggedCard:
    """A card that went into the change log."""

    id: UUID
    key: str
    before: str | None
    after: str
