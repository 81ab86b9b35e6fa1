"""Scopes, and the sweeps and walks over them."""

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
    # A name, or `owner/*`, whose sweep adds a row for each scope that it stands for.
    repo: str = text()
    former_repos: list[str] = texts()
    provider_id: str | None = text()
    # The names that the provider's URLs give the workspace that holds it, former ones too.
    workspaces: list[str] = texts()
    enabled: bool = flag(True)
    # False where only an `owner/*` stands for it.
    named: bool = flag(True)
    # True while it is disabled only because its `owner/*` no longer stands for it: it is archived
    # or missing at the provider.
    left_out: bool = flag()
    # The `owner/*` that was disabled and took it along. Enabling that one enables it again.
    disabled_with: str | None = text()
    created_at: datetime = time(now=True)

    watermark: datetime | None = time()
    last_sweep_at: datetime | None = time()
    last_audit_at: datetime | None = time()
    last_error: str | None = text()
    notes: list[str] = texts()
    # While a cold start is under way: the start of the last walk that took new changes.
    caught_up_at: datetime | None = time()
    # Counts of consecutive: failed sweeps; audits that did not find the scope (two make it
    # missing); sweeps that found changes while no delivery came.
    failures: int = number(0)
    misses: int = number(0)
    unannounced: int = number(0)
    # The watermark when `unannounced` last rose, so that one sweep counts once.
    unannounced_watermark: datetime | None = time()
    last_delivery_at: datetime | None = time()
    # Items that the last walk skipped for having no update time.
    skipped: int = number(0)

    sweep_due_at: datetime = time(now=True)
    # Requests are counted, so that one made during the work is not lost when that work ends.
    requests: int = number(0)
    audit_requests: int = number(0)
    # True while its errors are put down to the provider as a whole: any good read ends them.
    outage: bool = flag()

    # How far back it has all finished work, and all backlog. Null until its cold start has ended.
    finished_since: datetime | None = time()
    backlog_since: datetime | None = time()
    finished_wanted_since: datetime | None = time()
    backlog_wanted: bool = flag()

    # Of bulk work: its cold start, audits and backfills.
    bulk_due_at: datetime = time(now=True)
    bulk_error: str | None = text()
    bulk_failures: int = number(0)
    lease_owner: UUID | None = Field()
    lease_until: datetime | None = time()


class RemovedScopeRow(Tenanted, table=True):
    """A `RemovedScope`, under the id that the scope had."""

    __tablename__ = "removed_scope"

    id: UUID = Field(primary_key=True)
    connection_id: UUID = belongs_to("connection.id")
    repos: list[str] = texts()
    provider_id: str | None = text()


class WalkRow(Tenanted, table=True):
    """An unfinished walk."""

    __tablename__ = "walk"

    scope_id: UUID = belongs_to("scope.id", primary_key=True)
    purpose: str = text(primary_key=True)
    since: datetime | None = time()
    until: datetime | None = time()
    started_at: datetime = time()
    positions: dict[str, Any] = document()


class SweepStateRow(Tenanted, table=True):
    """What decides how often a connection is swept."""

    __tablename__ = "sweep_state"

    connection_id: UUID = belongs_to("connection.id", primary_key=True)
    interval_seconds: float | None = Field()
    # Of the last sweep of every scope: how long the budget takes to make up for it, and its start.
    cost_seconds: float | None = Field()
    swept_at: datetime | None = time()
    # The last good delivery, the last with a wrong signature, and the last change that had none.
    delivered_at: datetime | None = time()
    bad_signature_at: datetime | None = time()
    unannounced_at: datetime | None = time()
    # Of the existence check: the requests that wait, when one was last made, and when one last
    # was for lost deliveries.
    check_requests: int = number(0)
    check_requested_at: datetime | None = time()
    loss_checked_at: datetime | None = time()


class ConnectionLeaseRow(Tenanted, table=True):
    __tablename__ = "connection_lease"

    connection_id: UUID = belongs_to("connection.id", primary_key=True)
    # A `Work`.
    work: str = text(primary_key=True)
    owner: UUID = Field()
    until: datetime = time()
