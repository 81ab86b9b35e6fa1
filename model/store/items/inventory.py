"""Lists one connection's mirrored items, for the work that looks at them again."""

from collections.abc import AsyncIterator, Collection, Sequence
from typing import Any
from uuid import UUID

from pydantic import TypeAdapter

from model.items.item import Pull
from model.items.keys import Handle
from model.store.db.database import Store
from model.store.db.statements import Statements
from model.store.items.lookup import handle_of
from model.sync.sweep import OpenPull

sql = Statements(__file__)

_PULL = TypeAdapter(Pull)
_AT_ONCE = 1000
# Some providers must list all that they have for each part, so an existence check takes big parts.
_TO_CHECK_AT_ONCE = 50_000


class Inventory:
    def __init__(self, store: Store, connection_id: UUID) -> None:
        self._store = store
        self._id = connection_id

    async def absent(self, handles: Sequence[Handle]) -> list[Handle]:
        """Return the handles whose items are not mirrored as present."""
        async with self._store.snapshot() as tx:
            present = set(await tx.column(sql.present, self._id, [h.id_or_key for h in handles]))
        return [handle for handle in handles if handle.id_or_key not in present]

    async def open_pulls(self, scope_ids: Collection[UUID]) -> list[OpenPull]:
        async with self._store.snapshot() as tx:
            rows = await tx.rows(sql.open_pulls, self._id, list(scope_ids))
        return [
            OpenPull(handle_of(row), _PULL.validate_python(row["pull"]), frozenset(row["closes"]))
            for row in rows
        ]

    async def scopes_on_board(self) -> set[UUID]:
        async with self._store.snapshot() as tx:
            return set(await tx.column(sql.scopes_on_board, self._id))

    def outdated(
        self, scope_ids: Collection[UUID], query_version: int
    ) -> AsyncIterator[list[Handle]]:
        return self._in_parts(sql.outdated, scope_ids, _AT_ONCE, query_version)

    def on_board(self, scope_ids: Collection[UUID]) -> AsyncIterator[list[Handle]]:
        return self._in_parts(sql.on_board, scope_ids, _TO_CHECK_AT_ONCE)

    def to_audit(self, scope_id: UUID, query_version: int) -> AsyncIterator[list[Handle]]:
        return self._in_parts(sql.to_audit, [scope_id], _AT_ONCE, query_version)

    async def _in_parts(
        self, statement: str, scope_ids: Collection[UUID], size: int, *more: Any
    ) -> AsyncIterator[list[Handle]]:
        after = UUID(int=0)
        while True:
            async with self._store.snapshot() as tx:
                rows = await tx.rows(statement, list(scope_ids), after, size, *more)
            if rows:
                yield list(map(handle_of, rows))
            if len(rows) < size:
                return
            after = rows[-1]["id"]
