"""Keeps the lease, the retries and the sending of a claimed entry, whatever its kind."""

from contextlib import AbstractContextManager
from datetime import timedelta
from typing import Any

from model.outbox.entry import Entry
from model.store.db.database import Store
from model.store.db.notifications import Listener
from model.store.db.statements import Statements
from model.store.db.transaction import Row

sql = Statements(__file__)


class OutboxQueue:
    """A method that returns False has found that the entry is no longer this claim's to send."""

    def __init__(self, store: Store, topic: str) -> None:
        self._store = store
        self._topic = topic

    def listen(self) -> AbstractContextManager[Listener]:
        return self._store.listen(self._topic, self._store.tenant_id)

    async def next_due_in(self) -> float | None:
        async with self._store.snapshot() as tx:
            seconds: float | None = await tx.value(sql.next_due_in)
            return seconds

    async def renew(self, entry: Entry, lease: timedelta) -> bool:
        async with self._store.nondurable() as tx:
            return bool(await tx.rows(sql.renew, entry.id, entry.claim, lease))

    async def mark_in_flight(self, entry: Entry) -> bool:
        """Record durably that it may reach its receiver, so that a retry does not repeat it."""
        async with self._store.transaction() as tx:
            return bool(await tx.rows(sql.mark_in_flight, entry.id, entry.claim))

    async def mark_not_received(self, entry: Entry) -> None:
        async with self._store.nondurable() as tx:
            await tx.rows(sql.mark_not_received, entry.id, entry.claim)

    async def postpone(self, entry: Entry, delay: timedelta) -> None:
        async with self._store.nondurable() as tx:
            await tx.rows(sql.postpone, entry.id, entry.claim, delay)
            tx.notify(self._topic, self._store.tenant_id)

    async def retry_later(
        self, entry: Entry, error: str, delay: timedelta, *, is_own: bool
    ) -> None:
        async with self._store.nondurable() as tx:
            await tx.rows(sql.retry_later, entry.id, entry.claim, delay, error, is_own)
            tx.notify(self._topic, self._store.tenant_id)


def entry_fields(row: Row) -> dict[str, Any]:
    """Return the fields of `Entry`, from a row that a claim has returned."""
    return {
        "id": row["id"],
        "unconfirmed_for": row["unconfirmed_for"],
        "claim": row["claims"],
        "failures": row["failures"],
        "own_failures": row["own_failures"],
        "failing_for": row["failing_for"] or timedelta(),
    }
