"""Declares the outbox's table."""

from datetime import datetime
from typing import Any
from uuid import UUID

import sqlalchemy as sa
from sqlmodel import Field

from model.tables.base import (
    Tenanted,
    ascending,
    belongs_to,
    document,
    flag,
    number,
    own_id,
    text,
    time,
)


class WriteBackRow(Tenanted, table=True):
    """An entry is a write to an item, or a rule's notification."""

    __tablename__ = "write_back"
    __table_args__ = (
        sa.Index("write_back_by_item", "item_id", "position"),
        sa.Index("write_back_by_job", "job_id", "position"),
        sa.Index("write_back_pending", "position", postgresql_where=sa.text("status = 'PENDING'")),
        sa.Index("write_back_dead", "position", postgresql_where=sa.text("status = 'DEAD_LETTER'")),
        sa.Index("write_back_shown", "item_id", postgresql_where=sa.text("shown")),
        sa.Index(
            "write_back_by_rule",
            *("rule_id", "position"),
            postgresql_where=sa.text("rule_id IS NOT NULL"),
        ),
        sa.CheckConstraint("num_nonnulls(item_id, rule_id) = 1", "write_back_has_one_owner"),
    )

    id: UUID = own_id()
    item_id: UUID | None = belongs_to("item.id")
    rule_id: UUID | None = belongs_to("notification_rule.id")
    # This is a notification's `Message`.
    message: dict[str, Any] | None = document()
    actor: str = text()
    # The actor is an agent, and the item its own ticket.
    by_agent: bool = flag()
    # This job, if any, is not finished while the entry is pending.
    job_id: UUID | None = belongs_to("job.id")
    # This connection sends it, where that is not the item's own.
    connection_id: UUID | None = Field()
    position: int = ascending()
    kind: str = text()
    body: str = text()
    choice: str | None = text()
    # These three are for a person's write: its `Asker`, what the board had `Seen`, and whether the
    # card shows it, as it does until the write is sent, or has failed and been dismissed.
    asker: dict[str, Any] | None = document()
    seen: dict[str, Any] | None = document()
    shown: bool = flag()
    # By the tracker's clock, a person's edit was made between these times.
    sent_after: datetime | None = time()
    sent_until: datetime | None = time()
    activity: str | None = text()
    status: str = text("PENDING")
    # The `Move` that was begun is stored here before it is sent.
    move: dict[str, Any] | None = document()
    # It was last on its way to its receiver at this time.
    in_flight_at: datetime | None = time()
    claims: int = number(0)
    failures: int = number(0)
    own_failures: int = number(0)
    failing_since: datetime | None = time()
    error: str | None = text()
    created_at: datetime = time(now=True)
    due_at: datetime = time(now=True)
    lease_until: datetime | None = time()
