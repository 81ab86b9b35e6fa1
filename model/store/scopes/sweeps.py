"""Stores when a connection's sweeps are due, what they found, and how its deliveries fare."""

from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from model.items.keys import ScopeName
from model.store.db import clock
from model.store.db.database import Store
from model.store.db.lock_timeouts import retry_on_lock_timeout
from model.store.db.notifications import Listener
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.sync.read import ReadStart
from model.sync.sweep import UNANNOUNCED_SWEEPS, SweepReport, SweepState, Work

sql = Statements(__file__)

# Anyone can send a wrong signature, so lost deliveries ask for an existence check only this often.
CHECKS_APART = timedelta(hours=1)


class Sweeps:
    def __init__(self, store: Store, connection_id: UUID) -> None:
        self._store = store
        self._id = connection_id

    def listen(self) -> AbstractContextManager[Listener]:
        return self._store.listen("sweep", self._id)

    async def advance(
        self, tx: Transaction, scope_ids: Collection[UUID], watermark: datetime
    ) -> None:
        await tx.rows(sql.advance, list(scope_ids), watermark)

    async def state(self) -> SweepState:
        async with self._store.snapshot() as tx:
            [row] = await tx.rows(sql.state, self._id, UNANNOUNCED_SWEEPS)
        return SweepState(**row)

    async def take_lease(self, work: Work, owner: UUID, lease: timedelta) -> bool:
        """Take or renew the lease on that work. Return False if another owner has it."""
        async with self._store.nondurable() as tx:
            return bool(await tx.rows(sql.take_lease, self._id, work, owner, lease))

    async def release_lease(self, work: Work, owner: UUID) -> None:
        async with self._store.nondurable() as tx:
            await tx.rows(sql.release_lease, self._id, work, owner)

    async def set_interval(self, interval: float) -> None:
        """Set the interval. A shorter one brings the scheduled sweeps forward."""
        await self._write(sql.set_interval, self._id, interval)

    async def set_cost(self, cost: float, began: datetime) -> None:
        await self._write(sql.set_cost, self._id, cost, began)

    async def record(self, reports: Sequence[SweepReport], began: datetime) -> None:
        """Store the reports, and wake the bulk work, which waits for a scope's sweep."""

        async def record(tx: Transaction) -> None:
            await tx.rows(sql.record, reports, began)
            tx.notify("sweep", self._id)

        await retry_on_lock_timeout(self._store, record)

    async def add_notes(
        self, scopes: Collection[ScopeName], notes: Collection[str], skipped: int = 0
    ) -> None:
        if notes or skipped:
            await self._write(sql.add_notes, self._id, _repos(scopes), list(notes), skipped)

    async def clear_notes(self, scope_ids: Collection[UUID]) -> None:
        await self._write(sql.clear_notes, list(scope_ids))

    async def count_unannounced(self, scope_ids: Collection[UUID], began: datetime) -> None:
        """Record that a read from `began` found edits in these scopes that no delivery told of."""
        if scope_ids:
            await self._write(sql.count_unannounced, self._id, list(scope_ids), began)

    async def end_outage(self) -> None:
        """Make the scopes that failed in an outage due now. Call it after a good read."""

        async def end(tx: Transaction) -> None:
            if await tx.rows(sql.end_outage, self._id):
                tx.notify("sweep", self._id)

        await retry_on_lock_timeout(self._store, end)

    async def record_gap(self) -> None:
        """Ask for a sweep and an existence check, since deliveries may have been lost."""

        async def record(tx: Transaction) -> None:
            await tx.rows(sql.record_gap, self._id)
            tx.notify("sweep", self._id)

        await retry_on_lock_timeout(self._store, record)

    async def request_check_for_losses(self) -> None:
        await self._write(sql.request_check_for_losses, self._id, CHECKS_APART)

    async def forget_unannounced(self) -> None:
        """Reset the counts of unannounced changes, once the hooks have been mended."""
        await self._write(sql.forget_unannounced, self._id)

    async def end_check(self, served: int) -> None:
        await self._write(sql.end_check, self._id, served)

    async def now(self) -> datetime:
        """Return the time by the database's clock, which schedules work across processes."""
        async with self._store.snapshot() as tx:
            now: datetime = await tx.value("SELECT clock_timestamp()")
            return now

    async def begin_read(self) -> ReadStart:
        return await clock.begin_read(self._store)

    async def _write(self, statement: str, *arguments: Any) -> list[Row]:
        return await retry_on_lock_timeout(self._store, lambda tx: tx.rows(statement, *arguments))


def _repos(scopes: Collection[ScopeName]) -> list[str]:
    return [scope.repo for scope in scopes]
