"""Holds the order guard, which decides which of two reads of one item stands."""

from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from uuid import UUID

from model.items.keys import Handle


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredItem:
    """This is what the order guard needs of a mirrored item."""

    id: UUID
    handle: Handle
    holds_key: bool
    scope_id: UUID | None
    updated_at: datetime
    read_number: int
    digest: str


class OrderDecision(Enum):
    WRITE = auto()
    # The read agrees with the stored row.
    CONFIRM = auto()
    REFUSE = auto()
    # The read disagrees with the row, and only a new read by id can say which is right.
    READ_AGAIN = auto()


def judge(
    *,
    updated_at: datetime,
    digest: str,
    began: int,
    by_id: bool,
    stored: StoredItem | None,
    tombstone: int | None,
) -> OrderDecision:
    """Judge the read numbered `began`. `tombstone` is the number of a read that left one."""
    if stored and updated_at < stored.updated_at:
        return OrderDecision.REFUSE
    if tombstone and not (by_id and began >= tombstone):
        return OrderDecision.READ_AGAIN
    if not stored or updated_at > stored.updated_at:
        return OrderDecision.WRITE
    if digest == stored.digest:
        return OrderDecision.CONFIRM
    # A live read that lost is not simply dropped: the winner may have been a stale listing.
    return (
        OrderDecision.WRITE if by_id and began >= stored.read_number else OrderDecision.READ_AGAIN
    )
