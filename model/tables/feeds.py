"""Declares the tables for the queue of reads, and for the record of deliveries and runs."""

from datetime import datetime
from typing import Any
from uuid import UUID

import sqlalchemy as sa
from sqlmodel import Field

from model.tables.base import (
    Tenanted,
    belongs_to,
    document,
    flag,
    number,
    own_id,
    text,
    texts,
    time,
)


class PendingReadRow(Tenanted, table=True):
    """Each id or key has one row, as its `token`.

    After a read the row rests: it stays, not `waiting`, to hold off the next read.
    """

    __tablename__ = "pending_read"
    __table_args__ = (
        sa.Index(
            "pending_read_in_order",
            *("connection_id", "feed", "due_at"),
            postgresql_where=sa.text("waiting"),
        ),
    )

    token: str = text(primary_key=True)
    connection_id: UUID = belongs_to("connection.id", primary_key=True)
    provider_id: str | None = text()
    key: str | None = text()
    repo: str | None = text()
    sigil: str | None = text()
    number: int | None = number()
    scope_provider_id: str | None = text()
    moved: bool = flag()
    # It was asked for only because a link names it, so its own links ask for nothing more.
    on_demand: bool = flag()
    # This is the most urgent `Feed` that asked. Each feed has a queue worker of its own.
    feed: str = text()

    waiting: bool = flag(True)
    # Each repeat raises it. A read acknowledges only the generation that it claimed.
    generation: int = Field(sa_type=sa.BigInteger, sa_column_kwargs={"server_default": "1"})
    queued_at: datetime = time(now=True)
    due_at: datetime = time(now=True)
    lease_owner: UUID | None = Field()
    lease_until: datetime | None = time()

    # This is true while only check events have asked for it since it was last claimed. Those wait
    # until `checks_due_at`, which is further off with each of the `check_reads` in a row.
    only_checks: bool = flag()
    checks_due_at: datetime | None = time()
    check_reads: int = Field(sa_column_kwargs={"server_default": "0"})

    attempts: int = Field(sa_column_kwargs={"server_default": "0"})
    error: str | None = text()
    # This is true if the item itself failed, and not the request for it.
    set_aside: bool = flag()


class DeliveryRow(Tenanted, table=True):
    __tablename__ = "delivery"

    id: int = Field(sa_column=sa.Column(sa.BigInteger, sa.Identity(), primary_key=True))
    connection_id: UUID = belongs_to("connection.id")
    at: datetime = time(now=True)
    event: str = text()
    # This is a `DeliveryResult`.
    result: str = text()
    detail: str = text()
    # These are the keys and provider ids of the items that it named.
    keys: list[str] = texts()


class RunRow(Tenanted, table=True):
    __tablename__ = "run"
    __table_args__ = (sa.Index("run_by_start", "started_at"),)

    id: UUID = own_id()
    connection_id: UUID = belongs_to("connection.id")
    provider: str = text()
    pipeline: str = text()
    feed: str = text()
    repo: str | None = text()
    started_at: datetime = time()
    error: str | None = text()
    # Each entry has the fields of a `Step`.
    steps: list[Any] = document()
    # An item whose key is not known is here by its provider id.
    keys: list[str] = texts()
