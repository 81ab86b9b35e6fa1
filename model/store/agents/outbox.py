"""One connection's write-backs: durable, and in order for each ticket."""

from contextlib import AbstractContextManager
from dataclasses import replace
from datetime import datetime, timedelta
from uuid import UUID

from model.agents.job import WriteBack, WriteBackKind, WriteBackStatus
from model.store.agents import jobs
from model.store.db.changes import changing
from model.store.db.database import Store
from model.store.db.notifications import Listener
from model.store.db.statements import Statements
from model.tickets.ticket import Move

sql = Statements(__file__)


class Outbox:
    def __init__(self, store: Store, connection_id: UUID) -> None:
        self._store = store
        self._id = connection_id

    def listen(self) -> AbstractContextManager[Listener]:
        return self._store.listen("outbox", self._store.tenant_id)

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

    async def intend(self, id: UUID, move: Move) -> bool:
        """Before it is sent, so that its echo is known. False if it is no longer wanted."""
        async with self._store.transaction() as tx:
            return bool(await tx.rows(sql.intend, id, move, move.edits))

    async def postpone(self, id: UUID, error: str, backoff: timedelta) -> None:
        async with self._store.nondurable() as tx:
            await tx.rows(sql.postpone, id, error, backoff)
            tx.notify("outbox", self._store.tenant_id)

    async def settle(
        self,
        id: UUID,
        status: WriteBackStatus,
        error: str | None = None,
        moved_at: datetime | None = None,
    ) -> None:
        """`moved_at` is the ticket's update time with the intended move in it."""
        async with changing(self._store, "an agent's write-back") as change:
            tx = change.tx
            tx.notify("outbox", self._store.tenant_id)
            if not (job := await tx.row(sql.settle, id, status, error)):
                return
            if moved_at:
                await jobs.read_again(tx, await tx.rows(sql.moved, id, moved_at))
            await jobs.announce(change, await jobs.finish_reported(change, [job["job_id"]]))
            tx.notify(jobs.BELL, self._store.tenant_id)
