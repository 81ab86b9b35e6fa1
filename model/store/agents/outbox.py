"""Keeps one connection's write-backs durably, and in order for each ticket."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from datetime import datetime, timedelta
from uuid import UUID

from model.agents.job import Note, WriteBack, WriteBackKind, WriteBackStatus
from model.store.db.changes import Change
from model.store.db.database import Store
from model.store.db.notifications import Listener
from model.store.db.statements import Statements
from model.store.db.transaction import Transaction
from model.store.sync import queue
from model.tickets.ticket import Move

sql = Statements(__file__)


OUTBOX_TOPIC = "outbox"


async def add(change: Change, job_id: UUID, notes: Sequence[Note]) -> None:
    kinds, texts = [note.kind for note in notes], [note.text for note in notes]
    await change.tx.rows(sql.add, job_id, kinds, texts)
    change.tx.notify(OUTBOX_TOPIC, change.store.tenant_id)


async def drop_unsent(tx: Transaction, job_ids: Sequence[UUID], why: str) -> None:
    if job_ids:
        await tx.rows(sql.drop_unsent, job_ids, why)


async def close(
    change: Change, id: UUID, status: WriteBackStatus, error: str | None
) -> UUID | None:
    """Return the write-back's job, or None if it was no longer pending."""
    change.tx.notify(OUTBOX_TOPIC, change.store.tenant_id)
    job_id: UUID | None = await change.tx.value(sql.close, id, status, error)
    return job_id


async def record_move(tx: Transaction, id: UUID, moved_at: datetime) -> None:
    await queue.read_again(tx, await tx.rows(sql.record_move, id, moved_at))


class WriteBackQueue:
    def __init__(self, store: Store, connection_id: UUID) -> None:
        self._store = store
        self._id = connection_id

    def listen(self) -> AbstractContextManager[Listener]:
        return self._store.listen(OUTBOX_TOPIC, self._store.tenant_id)

    async def claim(self, most: int, lease: timedelta) -> list[WriteBack]:
        async with self._store.nondurable() as tx:
            rows = await tx.rows(sql.claim, self._id, most, lease)
        return [replace(WriteBack(**row), kind=WriteBackKind(row["kind"])) for row in rows]

    async def next_due_in(self) -> float | None:
        async with self._store.snapshot() as tx:
            seconds: float | None = await tx.value(sql.next_due_in)
            return seconds

    async def renew(self, id: UUID, lease: timedelta) -> None:
        async with self._store.nondurable() as tx:
            await tx.rows(sql.renew, id, lease)

    async def begin_move(self, id: UUID, move: Move) -> bool:
        """Record a move before it is sent, so that its echo is known; say if it is still wanted."""
        async with self._store.transaction() as tx:
            return bool(await tx.rows(sql.begin_move, id, move, move.edits))

    async def retry_later(self, id: UUID, error: str, backoff: timedelta) -> None:
        async with self._store.nondurable() as tx:
            await tx.rows(sql.retry_later, id, error, backoff)
            tx.notify(OUTBOX_TOPIC, self._store.tenant_id)
