"""Stores one connection's installed webhooks."""

from datetime import datetime
from uuid import UUID

from sqlmodel import delete, select

from model.store.db.database import Store
from model.store.db.statements import Statements
from model.tables.hooks import InstalledHookRow
from model.webhooks.hook import InstalledHook, Target

sql = Statements(__file__)


class InstalledHooks:
    def __init__(self, store: Store, connection_id: UUID) -> None:
        self._store = store
        self._id = connection_id

    async def all(self) -> list[InstalledHook]:
        async with self._store.snapshot() as tx:
            own = select(InstalledHookRow).filter_by(connection_id=self._id)
            rows = await tx.perform(own.order_by("target_name", "hook_id"))
        return [
            InstalledHook(
                target=Target(row["target_kind"], row["target_name"]),
                id=row["hook_id"],
                url=row["url"],
                secret_digest=row["secret_digest"],
                installed_at=row["installed_at"],
            )
            for row in rows
        ]

    async def save(
        self, target: Target, id: str, url: str, secret_digest: str, *, replaces: str | None
    ) -> None:
        async with self._store.transaction() as tx:
            if replaces:
                own = delete(InstalledHookRow).filter_by(connection_id=self._id)
                await tx.perform(own.filter_by(target_kind=target.kind, hook_id=replaces))
            await tx.rows(sql.save, self._id, target.kind, id, target.name, url, secret_digest)

    async def signature_failed_at(self) -> datetime | None:
        async with self._store.snapshot() as tx:
            row = await tx.row(sql.signature_failed_at, self._id)
        return row["at"] if row else None
