"""Hands one connection's entries to workers, in order for each item and under a lease."""

from contextlib import AbstractContextManager
from datetime import datetime, timedelta
from uuid import UUID

from model.outbox.entry import WriteBack, WriteBackKind
from model.outbox.overtaking import Seen
from model.store.db.database import Store
from model.store.db.notifications import Listener
from model.store.db.statements import Statements
from model.store.db.transaction import Row
from model.store.items.lookup import handle_of
from model.store.outbox.entries import OUTBOX_TOPIC
from model.tickets.ticket import ActivityKind, Move

sql = Statements(__file__)


class WriteBackQueue:
    """A method that returns False has found that the entry is no longer this claim's to send."""

    def __init__(self, store: Store, connection_id: UUID) -> None:
        self._store = store
        self._id = connection_id

    def listen(self) -> AbstractContextManager[Listener]:
        return self._store.listen(OUTBOX_TOPIC, self._store.tenant_id)

    async def claim(
        self, most: int, lease: timedelta, *, needing_write: bool = False
    ) -> list[WriteBack]:
        """With `needing_write`, take only those that need the connection's `write` setting."""
        async with self._store.nondurable() as tx:
            rows = await tx.rows(sql.claim, self._id, most, lease, needing_write)
        return list(map(_claimed, rows))

    async def next_due_in(self) -> float | None:
        async with self._store.snapshot() as tx:
            seconds: float | None = await tx.value(sql.next_due_in)
            return seconds

    async def renew(self, write: WriteBack, lease: timedelta) -> bool:
        async with self._store.nondurable() as tx:
            return bool(await tx.rows(sql.renew, write.id, write.claim, lease))

    async def mark_in_flight(self, write: WriteBack) -> bool:
        """Record durably that its comment may reach the provider, so that a retry looks first."""
        async with self._store.transaction() as tx:
            return bool(await tx.rows(sql.mark_in_flight, write.id, write.claim))

    async def begin_move(self, write: WriteBack, move: Move, updated_at: datetime) -> bool:
        """Record a move and the ticket's update time before it is sent, to know its echo by."""
        async with self._store.transaction() as tx:
            return bool(await tx.rows(sql.begin_move, write.id, write.claim, move, updated_at))

    async def postpone(self, write: WriteBack, delay: timedelta) -> None:
        async with self._store.nondurable() as tx:
            await tx.rows(sql.postpone, write.id, write.claim, delay)
            tx.notify(OUTBOX_TOPIC, self._store.tenant_id)

    async def retry_later(
        self, write: WriteBack, error: str, delay: timedelta, *, is_own: bool
    ) -> None:
        async with self._store.nondurable() as tx:
            await tx.rows(sql.retry_later, write.id, write.claim, delay, error, is_own)
            tx.notify(OUTBOX_TOPIC, self._store.tenant_id)

    async def try_now(self) -> None:
        """End the backoff of the writes that failed."""
        async with self._store.nondurable() as tx:
            await tx.rows(sql.try_now, self._id)
            tx.notify(OUTBOX_TOPIC, self._store.tenant_id)


def _claimed(row: Row) -> WriteBack:
    return WriteBack(
        id=row["id"],
        kind=WriteBackKind(row["kind"]),
        text=row["body"],
        handle=handle_of(row),
        actor=row["actor"],
        by_agent=row["by_agent"],
        activity=ActivityKind(row["activity"]) if row["activity"] else None,
        state_id=row["state_id"],
        requeued=bool(row["requeued"]),
        choice=row["choice"],
        seen=Seen(**row["seen"]) if row["seen"] else None,
        sent_after=row["sent_after"],
        begun=Move(**row["move"]) if row["move"] else None,
        unconfirmed_for=row["unconfirmed_for"],
        claim=row["claims"],
        failures=row["failures"],
        own_failures=row["own_failures"],
        failing_for=row["failing_for"] or timedelta(),
    )
