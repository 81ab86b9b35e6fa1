"""Reads and writes jobs. Each write holds the tenant's lock, and wakes waiting runners."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any
from uuid import UUID

from model.agents.job import Job, JobPhase, JobStatus, QueueState
from model.agents.job_transitions import Transition
from model.store.agents.job_reads import RUNS_TODAY
from model.store.db.changes import Change
from model.store.db.database import Store
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.store.items.lookup import with_handle
from model.store.sync import queue

sql = Statements(__file__)

JOBS_TOPIC = "jobs"
FEEDBACK_TOPIC = "feedback"
JOBS_KEPT_FOR = timedelta(days=400)
TEXT_KEPT_FOR = timedelta(days=90)


async def one(tx: Transaction, id: UUID) -> Job | None:
    if not (row := await tx.row(sql.one, id)):
        return None
    job = Job(**with_handle(row))
    return replace(job, phase=JobPhase(job.phase), status=JobStatus(job.status))


async def queue_state(tx: Transaction, agent: str, connections: Collection[UUID]) -> QueueState:
    [row] = await tx.rows(sql.queue_state, agent, list(connections))
    return QueueState(**row)


async def runs_today(tx: Transaction, item_id: UUID) -> int:
    return int(await tx.value(RUNS_TODAY.format(item="$1"), item_id))


async def write(change: Change, statement: str, *arguments: Any) -> list[Row]:
    """Run a write to jobs that returns their items as `item_id`."""
    if rows := await change.write(statement, *arguments):
        change.tx.notify(JOBS_TOPIC, change.store.tenant_id)
    return rows


async def queue_needed_runs(change: Change, item_ids: Sequence[UUID]) -> set[UUID]:
    """Queue a job for each ticket that needs a run, may run and has no job. Return those items."""
    queued = await write(change, sql.queue_needed_runs, item_ids) if item_ids else []
    return {row["item_id"] for row in queued}


async def queue_again(change: Change, job: Job) -> UUID:
    [row] = await write(change, sql.queue_again, job.item_id, job.agent)
    id: UUID = row["id"]
    return id


async def set_phases(change: Change, transitions: Mapping[UUID, Transition]) -> None:
    columns = zip(
        *((t.phase, t.detail, t.delay, t.ending) for t in transitions.values()), strict=True
    )
    await write(change, sql.set_phases, list(transitions), *map(list, columns))


async def finish_reported(change: Change, ids: Sequence[UUID]) -> None:
    """Finish the jobs that have no write-back left.

    Each one's ticket is read once more, for whatever changed while its job was open.
    """
    if finished := await write(change, sql.finish_reported, ids):
        await queue.read_again(change.tx, finished)
        change.tx.notify(FEEDBACK_TOPIC, change.store.tenant_id)


async def end_release(change: Change, id: UUID) -> bool:
    """End the delay that a runner asked for when it released the job."""
    return bool(await write(change, sql.end_release, id))


async def set_paused(store: Store, agents: Sequence[str], paused: bool) -> None:
    async with store.transaction() as tx:
        await tx.rows(sql.set_paused, agents, paused)
        tx.notify(JOBS_TOPIC, store.tenant_id)


async def prune(tx: Transaction) -> None:
    await tx.rows(sql.prune, JOBS_KEPT_FOR)
    await tx.rows(sql.prune_text, TEXT_KEPT_FOR)
