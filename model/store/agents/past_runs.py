"""Stores finished runs with times of their own, which gives the demo's agents a past."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from uuid import UUID, uuid4

from model.agents.job import AttemptOutcome, JobCause, JobStatus
from model.store.db.changes import Change
from model.store.db.statements import Statements

sql = Statements(__file__)


@dataclass(frozen=True, slots=True, kw_only=True)
class PastPull:
    """`ticket` and `key` are the keys of a mirrored issue and of its merged pull request."""

    id: UUID = field(default_factory=uuid4)
    ticket: str
    key: str
    agent: str
    pushed_at: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class PastRun:
    """This is a finished job and its one attempt, whose id is `id`."""

    id: UUID = field(default_factory=uuid4)
    job_id: UUID = field(default_factory=uuid4)
    ticket: str
    agent: str
    runner: str
    cause: JobCause
    status: JobStatus
    outcome: AttemptOutcome
    started_at: datetime
    ended_at: datetime
    summary: str | None
    error: str | None
    cost_usd: float | None
    pull_id: UUID | None


async def insert(change: Change, pulls: Sequence[PastPull], runs: Sequence[PastRun]) -> None:
    """Leave out whatever is not mirrored. No row is open or due, so nothing acts on them."""
    in_order = sorted(runs, key=lambda run: run.started_at)
    await change.tx.rows(sql.pulls, pulls)
    await change.write(sql.jobs, in_order)
    await change.tx.rows(sql.attempts, in_order)
