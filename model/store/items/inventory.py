"""Lists one connection's mirrored items, for the work that looks at them again."""

from collections.abc import AsyncIterator, Callable, Collection, Sequence
from typing import Any, TypeVar
from uuid import UUID

from pydantic import TypeAdapter

from model.items.item import Pull
from model.items.keys import Handle
from model.store.db.database import Store
from model.store.db.statements import Statements
from model.store.db.transaction import Row
from model.store.items.lookup import handle_of
from model.sync.sweep import OpenPull

sql = Statements(__file__)

T = TypeVar("T")

_PULL = TypeAdapter(Pull)
_AT_ONCE = 1000
PULLS_AT_ONCE = 10_000


class Inventory:
    def __init__(self, store: Store, connection_id: UUID) -> None:
        self._store = store
        self._id = connection_id

    async def absent(self, handles: Sequence[Handle]) -> list[Handle]:
        """Return the handles whose items are not mirrored as present."""
        async with self._store.snapshot() as tx:
            present = set(await tx.column(sql.present, self._id, [h.id_or_key for h in handles]))
        return [handle for handle in handles if handle.id_or_key not in present]

    def open_pulls(self, scope_ids: Collection[UUID]) -> AsyncIterator[list[OpenPull]]:
        return self._in_parts(sql.open_pulls, _open_pull, scope_ids, PULLS_AT_ONCE, self._id)

    async def scopes_on_board(self) -> set[UUID]:
        async with self._store.snapshot() as tx:
            return set(await tx.column(sql.scopes_on_board, self._id))

    def outdated(
        self, scope_ids: Collection[UUID], query_version: int
    ) -> AsyncIterator[list[Handle]]:
        return self._in_parts(sql.outdated, handle_of, scope_ids, _AT_ONCE, query_version)

    def on_board(self, scope_ids: Collection[UUID], size: int) -> AsyncIterator[list[Handle]]:
        return self._in_parts(sql.on_board, handle_of, scope_ids, size)

    def to_audit(self, scope_id: UUID, query_version: int) -> AsyncIterator[list[Handle]]:
        return self._in_parts(sql.to_audit, handle_of, [scope_id], _AT_ONCE, query_version)

    async def _in_parts(
        self,
        statement: str,
        convert: Callable[[Row], T],
        scope_ids: Collection[UUID],
        size: int,
        *more: Any,
    ) -> AsyncIterator[list[T]]:
        after: UUID | None = UUID(int=0)
        while after:
            async with self._store.snapshot() as tx:
                rows = await tx.rows(statement, list(scope_ids), after, size, *more)
            after = rows[-1]["id"] if len(rows) == size else None
            part = list(map(convert, rows))
            # The caller may work on a part for minutes, and the rows take as much memory again.
            del rows
            if part:
                yield part


def _open_pull(row: Row) -> OpenPull:
    return OpenPull(handle_of(row), _PULL.validate_json(row["pull"]), frozenset(row["closes"]))
