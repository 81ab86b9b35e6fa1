"""Writes one connection's items, their former keys and their tombstones."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from typing import Any
from uuid import UUID

from model.items.item import Presence
from model.items.words import LONG_TEXT, searchable, words_in
from model.store.board import cards
from model.store.db.changes import Change
from model.store.db.statements import Statements
from model.store.db.transaction import Row
from model.store.items.lookup import handle_of
from model.sync.read import ItemWrite, ReadStart, StoredItem
from model.sync.scope import Connection

sql = Statements(__file__)


class Items:
    def __init__(self, change: Change, connection: Connection) -> None:
        self._change = change
        self._tx = change.tx
        self._connection = connection
        self.written = 0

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
        rows = await self._tx.rows(sql.tombstones, self._connection.id, list(ids_or_keys))
        return {row["token"]: row["read_number"] for row in rows}

    async def lift(self, ids_or_keys: Collection[str]) -> None:
        if ids_or_keys:
            await self._tx.rows(sql.lift, self._connection.id, list(ids_or_keys))

    async def bury(self, erased_by_token: Mapping[str, bool], began: ReadStart) -> None:
        if erased_by_token:
            ids_or_keys, erased = list(erased_by_token), list(erased_by_token.values())
            await self._tx.rows(
                sql.bury, self._connection.id, ids_or_keys, erased, began.at, began.number
            )

    async def release_keys(self, ids: Collection[UUID]) -> None:
        if ids:
            await self._tx.rows(sql.release_keys, list(ids))

    async def put(self, writes: Sequence[ItemWrite], began: ReadStart, query_version: int) -> None:
        if not writes:
            return
        at = self._connection
        self.written += len(writes)
        rows = [_row(write) for write in writes]
        self._tx.postpone(
            sql.put, rows, at.id, at.provider, at.host, began.at, query_version, began.number
        )
        if any(len(write.snapshot.body) > LONG_TEXT for write in writes):
            await self._tx.catch_up()
            words = await asyncio.to_thread(lambda: list(map(_words, writes)))
        else:
            words = await self._tx.meanwhile(_words, writes)
        self._tx.postpone(sql.put_words, [write.id for write in writes], words)

    async def remember_keys(self, former: Collection[tuple[str, UUID]]) -> None:
        if former:
            await self._tx.rows(sql.remember_keys, *map(list, zip(*former, strict=True)))

    async def confirm(self, ids: Collection[UUID], began: ReadStart, query_version: int) -> None:
        if ids:
            await self._tx.rows(sql.confirm, list(ids), began.at, query_version, began.number)

    async def mark_gone(self, presence: Mapping[UUID, Presence], began: ReadStart) -> list[UUID]:
        """Returns those that were not already."""
        if not presence:
            return []
        ids, values = list(presence), list(presence.values())
        rows = await self._tx.rows(sql.mark_gone, ids, values, began.at, began.number)
        return await self._index_by_key(rows)

    async def drop_text_in(self, scope_id: UUID) -> list[UUID]:
        """Returns those that still had theirs."""
        return await self._index_by_key(await self._tx.rows(sql.drop_text_in, scope_id))

    async def _index_by_key(self, rows: Sequence[Row]) -> list[UUID]:
        ids = [row["id"] for row in rows]
        if ids:
            await self._tx.rows(
                sql.put_words, ids, [" ".join(words_in(row["key"])) for row in rows]
            )
        return ids

    async def erase(self, ids: Collection[UUID]) -> tuple[set[UUID], set[str]]:
        """Returns the items that they were linked with, and every key that they went by."""
        if not ids:
            return set(), set()
        await cards.log_removal(self._change, ids)
        [left] = await self._tx.rows(sql.erase, list(ids))
        return set(left["neighbours"]) - {None, *ids}, set(left["keys"])

    async def contents(self, provider_ids: Collection[str]) -> dict[str, dict[str, Any]]:
        """What `verify` compares, by provider id."""
        rows = await self._tx.rows(sql.contents, self._connection.id, list(provider_ids))
        return {row["provider_id"]: row["content"] for row in rows}


def _words(write: ItemWrite) -> str:
    return " ".join(searchable(write.snapshot))


def _row(write: ItemWrite) -> dict[str, Any]:
    snapshot, key = write.snapshot, write.snapshot.key
    return {
        "id": write.id,
        "scope_id": write.scope_id,
        "digest": write.digest,
        "kind": snapshot.kind,
        "provider_id": snapshot.provider_id,
        "scope_provider_id": snapshot.scope_provider_id,
        "key": str(key),
        "repo": key.repo,
        "sigil": key.sigil,
        "number": key.number,
        "title": snapshot.title,
        "body": snapshot.body,
        "url": snapshot.url,
        "stage": snapshot.stage,
        "presence": snapshot.presence,
        "priority": snapshot.priority,
        "labels": snapshot.labels,
        "assignees": snapshot.assignees,
        "forge_account": snapshot.forge_account,
        "agent": snapshot.agent,
        "status": snapshot.status,
        "project": snapshot.project,
        "native_team_id": snapshot.native_team_id,
        "pull": snapshot.pull,
        "head_sha": snapshot.pull and snapshot.pull.head_sha,
        "created_at": snapshot.created_at,
        "updated_at": snapshot.updated_at,
        "started_at": snapshot.started_at,
        "closed_at": snapshot.closed_at,
    }
