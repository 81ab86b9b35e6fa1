"""A job's steps from queued to finished, and what operators may do to it."""

from collections.abc import Collection, Mapping, Sequence
from datetime import timedelta
from uuid import UUID

from model.agents.job import JobPhase, JobStatus, Note
from model.errors import Refused
from model.store.board import cards
from model.store.db.changes import Change, changing
from model.store.db.database import Store
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.store.items.lookup import handle_of
from model.store.sync import queue
from model.sync.run import Feed

sql = Statements(__file__)

BELL = "jobs"
PENDING = (JobPhase.QUEUED, JobPhase.WAITING)
HELD = (JobPhase.PREPARING, JobPhase.WORKING)
_OPERATOR = "an operator"


async def announce(change: Change, item_ids: Collection[UUID]) -> None:
    if item_ids:
        await cards.settle(change, item_ids, item_ids)
        change.tx.notify(BELL, change.store.tenant_id)


async def queue_owed(change: Change, item_ids: Collection[UUID]) -> list[UUID]:
    """A job for each executable ticket that is owed one and has none open. Gives their items."""
    queued = await change.tx.column(sql.queue_owed, list(item_ids)) if item_ids else []
    await announce(change, queued)
    return queued


async def enter(
    change: Change,
    phase: JobPhase,
    details: Mapping[UUID, str | None],
    delay: timedelta | None = None,
) -> None:
    if details:
        arguments = (list(details), list(details.values()), phase, delay)
        await announce(change, await change.tx.column(sql.enter, *arguments))


async def write_back(change: Change, job_id: UUID, notes: Sequence[Note]) -> None:
    kinds, texts = [note.kind for note in notes], [note.text for note in notes]
    await change.tx.rows(sql.write_back, job_id, kinds, texts)
    change.tx.notify("outbox", change.store.tenant_id)


async def end(change: Change, status: JobStatus, details: Mapping[UUID, str | None]) -> None:
    """They finish once their write-backs are settled."""
    if not details:
        return
    if status is JobStatus.CANCELLED:
        await change.tx.rows(sql.drop_unsent, list(details))
    ended = await change.tx.column(sql.end, list(details), list(details.values()), status)
    await finish_reported(change, details)
    await announce(change, ended)


async def finish_reported(change: Change, job_ids: Collection[UUID]) -> list[UUID]:
    """Gives their items. Each is read once more, for whatever changed while its job was open."""
    finished = await change.tx.rows(sql.finish_reported, list(job_ids))
    await read_again(change.tx, finished)
    return [row["id"] for row in finished]


async def read_again(tx: Transaction, items: Sequence[Row]) -> None:
    for connection_id in {row["connection_id"] for row in items}:
        handles = [handle_of(row) for row in items if row["connection_id"] == connection_id]
        await queue.enqueue(tx, connection_id, handles, Feed.WEBHOOK)


async def cancel(store: Store, job_id: UUID) -> None:
    async with changing(store, _OPERATOR) as change:
        job = await existing(change.tx, job_id)
        if job["finished_at"]:
            raise Refused(f"the job for {job['key']} has already finished")
        await change.tx.rows(sql.forgive, job["item_id"])
        why = {job_id: "an operator cancelled it"}
        if job["phase"] in HELD:
            await enter(change, JobPhase.STOPPING, why)
        elif job["phase"] != JobPhase.STOPPING:
            await end(change, JobStatus.CANCELLED, why)


async def requeue(change: Change, job: Row) -> UUID:
    """Gives the job that is now pending: this one, or a new one for its ticket."""
    id: UUID = job["id"]
    if job["phase"] in PENDING:
        await enter(change, JobPhase.QUEUED, {id: None})
    else:
        id = await change.tx.value(sql.requeue, job["item_id"], job["agent"])
        await announce(change, [job["item_id"]])
    return id


async def wake(store: Store, job_id: UUID) -> bool:
    """End the delay that a runner asked for when it released the job."""
    async with changing(store, "a runner") as change:
        woken = await change.tx.column(sql.wake, job_id)
        await announce(change, woken)
    return bool(woken)


async def set_paused(store: Store, agents: Sequence[str], paused: bool) -> None:
    async with store.transaction() as tx:
        await tx.rows(sql.set_paused, agents, paused)
        tx.notify(BELL, store.tenant_id)


async def existing(tx: Transaction, job_id: UUID) -> Row:
    if not (job := await tx.row(sql.one, job_id)):
        raise Refused(f"there is no job {job_id}")
    return job
