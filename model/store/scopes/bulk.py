"""Leases a scope to one worker for bulk work: its cold start, an audit or a backfill."""

from datetime import timedelta
from uuid import UUID

from model.store.db.database import Store
from model.store.db.statements import Statements
from model.store.scopes.scopes import scope_of
from model.sync.scope import Scope
from model.sync.sweep import SweepReport

sql = Statements(__file__)


class BulkLeases:
    def __init__(self, store: Store, connection_id: UUID) -> None:
        self._store = store
        self._id = connection_id

    async def claim(
        self,
        worker: UUID,
        lease: timedelta,
        *,
        audit_interval: timedelta,
        history: timedelta,
        scope_id: UUID | None = None,
    ) -> tuple[Scope, bool] | None:
        """Return the scope whose work comes first, and whether its audit is due.

        A `scope_id` narrows the choice to that one, and overrules its backoff.
        """
        async with self._store.nondurable() as tx:
            row = await tx.row(
                sql.claim, self._id, worker, lease, scope_id, audit_interval, history
            )
        return (scope_of(row), row["audit_due"]) if row else None

    async def renew(self, worker: UUID, scope_id: UUID, lease: timedelta) -> None:
        async with self._store.nondurable() as tx:
            await tx.rows(sql.renew, scope_id, worker, lease)

    async def release(self, worker: UUID, report: SweepReport) -> None:
        async with self._store.transaction() as tx:
            await tx.rows(sql.release, worker, report)

    async def is_held(self, scope_id: UUID) -> bool:
        async with self._store.snapshot() as tx:
            return bool(await tx.value(sql.is_held, scope_id))
