"""Declares the tables for scopes, and for the sweeps and walks over them."""

from datetime import datetime
from typing import Any
from uuid import UUID

from sqlalchemy import Index, UniqueConstraint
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


class ScopeRow(Tenanted, table=True):
    """A name is not unique: while two teams swap keys, both rows briefly hold one."""

    __tablename__ = "scope"
    __table_args__ = (
        UniqueConstraint("provider_id", "connection_id"),
        Index("scope_by_name", "repo"),
    )

    id: UUID = own_id()
    connection_id: UUID = belongs_to("connection.id")
    # This is a name, or an `owner/*`, whose sweep adds a row for each scope that it stands for.
    repo: str = text()
    former_repos: list[str] = texts()
    provider_id: str | None = text()
    # These are the current and former names of its workspace in the provider's URLs.
    workspaces: list[str] = texts()
    enabled: bool = flag(True)
    # This is false if only an `owner/*` stands for the scope.
    named: bool = flag(True)
    # This is true while it is disabled only because its `owner/*` no longer stands for it: it is
    # archived or missing at the provider.
    left_out: bool = flag()
    # It was disabled along with this `owner/*`, and is enabled again with it.
    disabled_with: str | None = text()
    created_at: datetime = time(now=True)

    watermark: datetime | None = time()
    # By the provider's clock, the first walk since it was added or came back began at this time.
    watched_since: datetime | None = time()
    last_sweep_at: datetime | None = time()
    last_audit_at: datetime | None = time()
    last_error: str | None = text()
    notes: list[str] = texts()
    # During a cold start, this is the start of the last walk that took new changes.
    caught_up_at: datetime | None = time()
    # These count, in a row: failed sweeps; audits that did not find the scope (two make it
    # missing); and sweeps that found changes while no delivery came.
    failures: int = number(0)
    misses: int = number(0)
    unannounced: int = number(0)
    # This was the watermark when `unannounced` last rose, so that one sweep counts once.
    unannounced_watermark: datetime | None = time()
    last_delivery_at: datetime | None = time()
    # The last walk skipped this many items for having no update time.
    skipped: int = number(0)

    sweep_due_at: datetime = time(now=True)
    # Requests are counted, so that one made during the work is not lost when that work ends.
    requests: int = number(0)
    audit_requests: int = number(0)
    # This is true while its errors are put down to the whole provider: any good read ends them.
    outage: bool = flag()

    # It has all finished work, and all backlog, since these. They are null until its cold start
    # ends.
    finished_since: datetime | None = time()
    backlog_since: datetime | None = time()
    finished_wanted_since: datetime | None = time()
    backlog_wanted: bool = flag()

    # Bulk work is the scope's cold start, audits and backfills.
    bulk_due_at: datetime = time(now=True)
    bulk_error: str | None = text()
    bulk_failures: int = number(0)
    lease_owner: UUID | None = Field()
    lease_until: datetime | None = time()


class RemovedScopeRow(Tenanted, table=True):
    """A `RemovedScope` is stored under the id that the scope had."""

    __tablename__ = "removed_scope"

    id: UUID = Field(primary_key=True)
    connection_id: UUID = belongs_to("connection.id")
    repos: list[str] = texts()
    provider_id: str | None = text()


class WalkRow(Tenanted, table=True):
    """A walk has a row only while it is unfinished."""

    __tablename__ = "walk"

    scope_id: UUID = belongs_to("scope.id", primary_key=True)
    purpose: str = text(primary_key=True)
    since: datetime | None = time()
    until: datetime | None = time()
    started_at: datetime = time()
    positions: dict[str, Any] = document()


class SweepStateRow(Tenanted, table=True):
    """This row decides how often a connection is swept."""

    __tablename__ = "sweep_state"

    connection_id: UUID = belongs_to("connection.id", primary_key=True)
    interval_seconds: float | None = Field()
    # The last sweep of all scopes began at `swept_at`, and took this many seconds' worth of budget.
    cost_seconds: float | None = Field()
    swept_at: datetime | None = time()
    # These date the last good delivery, wrong signature, and change that came with no delivery.
    delivered_at: datetime | None = time()
    bad_signature_at: datetime | None = time()
    unannounced_at: datetime | None = time()
    # These say how many requests for an existence check wait, when the last was made, and when the
    # last was made because of lost deliveries.
    check_requests: int = number(0)
    check_requested_at: datetime | None = time()
    loss_checked_at: datetime | None = time()


class ConnectionLeaseRow(Tenanted, table=True):
    __tablename__ = "connection_lease"

    connection_id: UUID = belongs_to("connection.id", primary_key=True)
    # This is a `Work`.
    work: str = text(primary_key=True)
    owner: UUID = Field()
    until: datetime = time()
