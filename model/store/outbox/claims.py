"""Hands one connection's entries to workers, in order for each item and under a lease."""

from datetime import datetime, timedelta
from uuid import UUID

from model.outbox.entry import WriteBack, WriteBackKind
from model.outbox.overtaking import Seen
from model.store.db.database import Store
from model.store.db.statements import Statements
from model.store.db.transaction import Row
from model.store.items.lookup import handle_of
from model.store.outbox.entries import OUTBOX_TOPIC
from model.store.outbox.queue import OutboxQueue, entry_fields
from model.tickets.edits import Move
from model.tickets.ticket import ActivityKind

sql = Statements(__file__)


class WriteBackQueue(OutboxQueue):
    def __init__(self, store: Store, connection_id: UUID) -> None:
        super().__init__(store, OUTBOX_TOPIC)
        self._id = connection_id

    async def claim(
        self, most: int, lease: timedelta, *, needing_write: bool = False
    ) -> list[WriteBack]:
        """With `needing_write`, take only those that need the connection's `write` setting."""
        async with self._store.nondurable() as tx:
            rows = await tx.rows(sql.claim, self._id, most, lease, needing_write)
        return list(map(_claimed, rows))

    async def begin_move(self, write: WriteBack, move: Move, updated_at: datetime) -> bool:
        """Record a move and the ticket's update time before it is sent, to know its echo by."""
        async with self._store.transaction() as tx:
            return bool(await tx.rows(sql.begin_move, write.id, write.claim, move, updated_at))

    async def try_now(self) -> None:
        """End the backoff of the writes that failed."""
        async with self._store.nondurable() as tx:
            await tx.rows(sql.try_now, self._id)
            tx.notify(OUTBOX_TOPIC, self._store.tenant_id)


def _claimed(row: Row) -> WriteBack:
    return WriteBack(
        **entry_fields(row),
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
    )
