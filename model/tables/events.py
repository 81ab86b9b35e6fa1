"""Declares the tables of the lasting history."""

from datetime import datetime
from typing import Any
from uuid import UUID

import sqlalchemy as sa
from sqlmodel import Field

from model.tables.base import (
    Tenanted,
    ascending,
    document,
    flag,
    number,
    of_item,
    text,
    texts,
    time,
)


class EventRow(Tenanted, table=True):
    """Events are written under the tenant's lock, so their serials are in commit order."""

    __tablename__ = "event"
    __table_args__ = (
        sa.PrimaryKeyConstraint("tenant_id", "serial"),
        # Without the tenant here, a planner with no statistics adds a walk of all its events.
        sa.Index("event_by_item", "item_id", "tenant_id"),
        sa.Index("event_by_time", "tenant_id", "at", "serial"),
    )

    serial: int = ascending()
    at: datetime = time()
    # It is no foreign key, for the reason that `of_item` gives.
    item_id: UUID = Field()
    kind: str = text()
    time_source: str = text()
    news: bool = flag()

    from_lane: str | None = text()
    to_lane: str | None = text()
    completed: bool | None = Field()
    people: list[Any] | None = document()
    review: str | None = text()
    # This is the attempt's id or, where an agent is blocked, the job's. The event outlasts both.
    run_id: UUID | None = Field()
    agent: str | None = text()
    outcome: str | None = text()
    cost_usd: float | None = Field(sa_type=sa.Double)


class EventBatchRow(Tenanted, table=True):
    """One statement wrote the events up to `last_serial`, from those of the batch before it.

    A cursor holds its batch's `stamp`, which a restored database does not draw again.
    """

    __tablename__ = "event_batch"
    __table_args__ = (sa.PrimaryKeyConstraint("tenant_id", "last_serial"),)

    last_serial: int = number()
    stamp: int = number()
    written_at: datetime = time(now=True)
    # Of the batches whose events have been pruned, only the last is kept.
    pruned: bool = flag()


class RecordedItemRow(Tenanted, table=True):
    """This stores a `Recorded`. It is never pruned, so no old event is told a second time."""

    __tablename__ = "recorded_item"

    item_id: UUID = of_item()
    # This is the time of the last event that gave it a lane.
    moved_at: datetime = time()
    query_version: int = Field()
    # This was the item's last read when its scope was disabled or missing, until there is another.
    unwatched_read: int | None = number()
    closed: bool = flag()
    removed: bool = flag()
    assignees: list[Any] = document()

    draft: bool = flag()
    # These two are as they were when the checks could last be read.
    checks: str | None = text()
    head_sha: str | None = text()
    review: str | None = text()
    # These are the identities of those whose review is awaited.
    reviewers: list[str] = texts()
    review_requested: bool = flag()
    # No earlier request or review than these has been told, and no later verdict.
    first_requested_at: datetime | None = time()
    first_reviewed_at: datetime | None = time()
    reviewed_at: datetime | None = time()
