"""Defines the reads of items, from the queue to the store."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from model.items.keys import Handle
from model.sync.run import Feed


@dataclass(frozen=True, slots=True)
class ReadStart:
    """This is taken before a read's first request. A later read has a higher `number`.

    `at` is by the database's clock, which may step back, so it never decides an order.
    """

    number: int
    at: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class QueuedRead:
    """One reader has claimed this read. `handle` is the best that is known of the item now."""

    id_or_key: str
    generation: int
    handle: Handle
    feed: Feed
    moved: bool = False
    on_demand: bool = False


@dataclass(frozen=True, slots=True)
class Gone:
    """The provider does not have this item or, with `erase`, it must not be mirrored."""

    handle: Handle
    erase: bool = False


@dataclass(frozen=True)
class Touched:
    """The cards of `ids` are to be resolved. Subscribers hear of the `changed` in any case."""

    ids: set[UUID]
    changed: set[UUID]
    read_again: Sequence[Handle] = ()

    def __len__(self) -> int:
        return len(self.ids)
