"""Declares the tables for agents' tickets, jobs and attempts."""

from datetime import datetime
from uuid import UUID

import sqlalchemy as sa
from sqlmodel import Field

from model.tables.base import (
    Tenanted,
    ascending,
    belongs_to,
    flag,
    number,
    own_id,
    text,
    texts,
    time,
)

_STATUS = (
    "CASE WHEN phase IN ('QUEUED', 'WAITING') THEN 'PENDING'"
    " WHEN phase = 'FINISHED' THEN ending ELSE 'RUNNING' END"
)


class AgentRow(Tenanted, table=True):
    """This records an agent's pause and its last call. Who the agents are is a setting."""

    __tablename__ = "agent"
    __table_args__ = (sa.PrimaryKeyConstraint("name", "tenant_id"),)

    name: str = text()
    paused: bool = flag()
    seen_at: datetime | None = time()


class BaselineRow(Tenanted, table=True):
    __tablename__ = "baseline"

    scope_id: UUID = belongs_to("scope.id", primary_key=True)
    identity: str = text(primary_key=True)
    at: datetime = time()


class WatchRow(Tenanted, table=True):
    """This stores a `TicketSnapshot`, whose `needs_run` is the column `owed`."""

    __tablename__ = "watch"

    item_id: UUID = belongs_to("item.id", primary_key=True)
    agent: str = text()
    action: str = text()
    why: str = text()
    content: str = text()
    state_id: str = text()
    waiting: list[str] = texts()
    blocker_ids: list[str] = texts()
    commented_at: datetime | None = time()
    updated_at: datetime = time()
    read_at: datetime = time()
    read_number: int = number(0)
    owed: bool = flag()
    # This says why the ticket would not run even if an operator requeued it.
    requeue_refusal: str | None = text()
    approved_at: datetime | None = time()
    unrecorded_at: datetime | None = time()
    history_at: datetime | None = time()
    open_prompt: str | None = text()
    takes_feedback: bool = flag()
    handed_over_by: list[str] = texts()


class JobRow(Tenanted, table=True):
    __tablename__ = "job"
    __table_args__ = (
        sa.Index(
            "one_open_job_per_ticket",
            "item_id",
            unique=True,
            postgresql_where=sa.text("finished_at IS NULL"),
        ),
        sa.Index("job_by_item", "item_id", "detected_at"),
        sa.Index("job_by_finish", "finished_at"),
    )

    id: UUID = own_id()
    item_id: UUID = belongs_to("item.id")
    serial: int = ascending()
    agent: str = text()
    phase: str = text("QUEUED")
    # The job takes this status once its write-backs are closed.
    ending: str | None = text()
    status: str = Field(sa_column=sa.Column(sa.Text, sa.Computed(_STATUS, persisted=True)))
    detail: str | None = text()
    attempts: int = number(0)
    requeued: bool = flag()
    cause: str = text("TICKET")
    # Feedback queued it, on a ticket that may be in review.
    follows_up: bool = flag()
    pull_id: UUID | None = Field()
    # The job found or left the ticket in this state, so any other is somebody else's doing.
    state_id: str | None = text()
    not_before: datetime | None = time()
    detected_at: datetime = time(now=True)
    finished_at: datetime | None = time()


class AttemptRow(Tenanted, table=True):
    __tablename__ = "attempt"
    __table_args__ = (
        sa.Index(
            "one_live_attempt_per_job",
            "job_id",
            unique=True,
            postgresql_where=sa.text("ended_at IS NULL"),
        ),
        sa.Index("attempt_by_job", "job_id", "claimed_at"),
        sa.Index("attempt_by_claim", "claimed_at"),
        sa.UniqueConstraint("digest", "tenant_id"),
    )

    id: UUID = own_id()
    job_id: UUID = belongs_to("job.id")
    serial: int = ascending()
    digest: str = text()
    place: int = number()
    runner: str = text()
    directory: str | None = text()
    claimed_at: datetime = time(now=True)
    lease_until: datetime = time()
    # This is null until the runner shows that the claim reached it.
    heard_at: datetime | None = time()
    started_at: datetime | None = time()
    ended_at: datetime | None = time()
    outcome: str | None = text()
    summary: str | None = text()
    error: str | None = text()
    exit_code: int | None = number()
    output: str = text("")
    # Its ticket has lost its text, so no more output is kept.
    erased: bool = flag()
    cost_usd: float | None = Field(sa_type=sa.Double)
    input_tokens: int | None = number()
    output_tokens: int | None = number()
