"""Writes one connection's items, their former keys and their tombstones."""

from collections.abc import Collection, Sequence, Set
from datetime import timedelta
from typing import Any
from uuid import UUID

from model.chunks import quarters
from model.items.order import StoredItem
from model.items.upsert_plan import ItemWrite, UpsertPlan
from model.items.words import words_in
from model.store.board import cards
from model.store.db.changes import Change
from model.store.db.statements import Statements
from model.store.db.upsert import upsert_of
from model.store.items import search_index
from model.store.items.lookup import handle_of
from model.sync.read import ReadStart
from model.sync.scope import Connection
from model.tables.items import SNAPSHOT_COLUMNS, ItemRow

sql = Statements(__file__)

_PUT = upsert_of(
    ItemRow,
    holds_key="true",
    erased="false",
    purge_due_at="NULL",
    connection_id="$2",
    provider="$3",
    host="$4",
    read_at="$5",
    selection="$6",
    read_number="$7",
)


class Items:
    def __init__(self, change: Change, connection: Connection) -> None:
        self._change = change
        self._tx = change.tx
        self._connection = connection

    async def stored(
        self, provider_ids: Collection[str], keys: Collection[str]
    ) -> list[StoredItem]:
        at = self._connection
        rows = await self._tx.rows(sql.stored, at.provider, at.host, list(provider_ids), list(keys))
        return [
            StoredItem(
                id=row["id"],
                handle=handle_of(row),
                holds_key=row["holds_key"],
                scope_id=row["scope_id"],
                updated_at=row["updated_at"],
                read_number=row["read_number"],
                digest=row["digest"],
            )
            for row in rows
        ]

    async def tombstones(self, ids_or_keys: Collection[str]) -> dict[str, int]:
        """Return the number of the read that left each tombstone."""
        rows = await self._tx.rows(sql.tombstones, self._connection.id, list(ids_or_keys))
        return dict(map(tuple, rows))

    async def unknown(self, provider_ids: Collection[str]) -> list[str]:
        """Return those that are neither mirrored nor known to be gone."""
        at = self._connection
        return await self._tx.column(sql.unknown, at.provider, at.host, at.id, list(provider_ids))

    async def save(self, plan: UpsertPlan, began: ReadStart, query_version: int) -> set[str]:
        """Carry the plan out, and return every key that an erased item went by."""
        tx, at = self._tx, self._connection
        if plan.tombstones:
            names, erased = list(plan.tombstones), list(plan.tombstones.values())
            await tx.rows(sql.add_tombstones, at.id, names, erased, began.at, began.number)
        erased_keys = await self.erase(plan.erased)
        if plan.gone:
            ids, presences = list(plan.gone), list(plan.gone.values())
            await self._drop_text(sql.mark_gone, ids, presences, began.at, began.number)
        if plan.revived:
            await tx.rows(sql.remove_tombstones, at.id, plan.revived)
        if plan.confirmed:
            await tx.rows(sql.confirm, plan.confirmed, began.at, query_version, began.number)
        await self.release_keys(plan.displaced)
        # PostgreSQL stores one part while the next is made.
        for writes in quarters(plan.writes):
            self._change.postpone(
                _PUT,
                await tx.meanwhile(_row, writes),
                *(at.id, at.provider, at.host, began.at, query_version, began.number),
                items=[write.id for write in writes],
            )
        if plan.former_keys:
            tx.postpone(sql.add_former_keys, *map(list, zip(*plan.former_keys, strict=True)))
        return erased_keys

    async def release_keys(self, ids: Sequence[UUID]) -> None:
        if ids:
            await self._change.write(sql.release_keys, ids, items=ids)

    async def drop_text_in(self, scope_id: UUID, purge_after: timedelta) -> None:
        await self._drop_text(sql.drop_text_in, scope_id, purge_after)

    async def erase(self, ids: Set[UUID]) -> set[str]:
        """Log and delete these items, and return every key that they went by."""
        if not ids:
            return set()
        removed = [(item.stored, None) for item in await cards.facts(self._tx, ids) if item.stored]
        await cards.log(self._change, removed)
        [left] = await self._tx.rows(sql.erase, list(ids))
        self._change.touch(set(left["neighbours"]) - {None, *ids})
        return set(left["keys"])

    async def contents(self, provider_ids: Collection[str]) -> dict[str, dict[str, Any]]:
        """Return what `verify` compares, by provider id."""
        rows = await self._tx.rows(sql.contents, self._connection.id, list(provider_ids))
        return dict(map(tuple, rows))

    async def _drop_text(self, statement: str, *arguments: Any) -> None:
        """Run a write that drops items' text, and index them by their keys alone."""
        rows = await self._change.write(statement, *arguments)
        search_index.put(self._tx, {row["item_id"]: words_in(row["key"]) for row in rows})


def _row(write: ItemWrite) -> dict[str, Any]:
    snapshot, key = write.snapshot, write.snapshot.key
    return {name: getattr(snapshot, name) for name in SNAPSHOT_COLUMNS} | {
        "id": write.id,
        "scope_id": write.scope_id,
        "digest": write.digest,
        "kind": snapshot.kind,
        "key": str(key),
        "repo": key.repo,
        "sigil": key.sigil,
        "number": key.number,
        "head_sha": snapshot.pull and snapshot.pull.head_sha,
    }
