"""Reads and writes attempts. A runner names one by its secret, which is stored as a digest."""

import hashlib
from collections.abc import Collection
from dataclasses import astuple
from datetime import timedelta
from uuid import UUID

from sqlmodel import delete

from model.agents.job import Attempt, Report
from model.agents.usage import Usage
from model.store.agents import jobs
from model.store.agents.job_reads import IN_ORDER
from model.store.db.changes import Change
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.store.items.lookup import with_handle
from model.tables.agents import AttemptRow

sql = Statements(__file__)


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


async def by_secret(tx: Transaction, secret: str) -> Attempt | None:
    row = await tx.row(f"{sql.select} WHERE attempt.digest = $1", digest_of(secret))
    return _attempt(row) if row else None


async def lapsed(tx: Transaction, connection_id: UUID, *, lock: bool = False) -> list[Attempt]:
    statement = f"{sql.select} {sql.has_lapsed}" + (" FOR UPDATE OF attempt" if lock else "")
    return [_attempt(row) for row in await tx.rows(statement, connection_id)]


async def reserve(
    change: Change,
    agent: str,
    connections: Collection[UUID],
    runner: str,
    secret: str,
    lease: timedelta,
) -> bool:
    """Make an attempt for the agent's next job, if one is due."""
    statement = sql.reserve.format(order=IN_ORDER)
    return bool(
        await jobs.write(
            change, statement, agent, list(connections), runner, digest_of(secret), lease
        )
    )


async def set_lease(tx: Transaction, attempt: Attempt, lease: timedelta) -> None:
    await tx.rows(sql.set_lease, attempt.id, lease)


async def renew(
    tx: Transaction,
    secret: str,
    lease: timedelta,
    output: str | None = None,
    usage: Usage | None = None,
) -> None:
    await tx.rows(sql.renew, digest_of(secret), lease, output, *astuple(usage or Usage()))


async def cost_of(tx: Transaction, attempt: Attempt) -> float | None:
    cost: float | None = await tx.value(sql.cost, attempt.id)
    return cost


async def discard(tx: Transaction, attempt: Attempt) -> None:
    await tx.perform(delete(AttemptRow).filter_by(id=attempt.id))


async def start(change: Change, attempt: Attempt, directory: str) -> str | None:
    """Return the outcome of the job's last attempt that started."""
    [row] = await jobs.write(change, sql.start, attempt.id, attempt.job_id, directory)
    last_outcome: str | None = row["last_outcome"]
    return last_outcome


async def end(change: Change, attempt: Attempt, report: Report, attempts: int) -> None:
    columns = (report.outcome, report.summary, report.error, report.exit_code, report.output)
    usage = astuple(report.usage or Usage())
    await jobs.write(change, sql.end, attempt.id, attempt.job_id, attempts, *columns, *usage)


def _attempt(row: Row) -> Attempt:
    columns = with_handle(row)
    return Attempt(number=columns.pop("place"), **columns)
