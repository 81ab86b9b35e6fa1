"""Stores links, and ties each to the item that it names once that is mirrored."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any
from uuid import UUID

from model.items.keys import Key, Reference
from model.links.link import Origin, Relation, StatedLink
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.store.sync import queue
from model.sync.run import Feed

sql = Statements(__file__)

Owned = tuple[UUID, StatedLink]


class Links:
    """Each method that changes links returns the items at their ends."""

    def __init__(self, tx: Transaction) -> None:
        self._tx = tx

    async def stated_by(self, owners: Collection[UUID]) -> dict[UUID, set[StatedLink]]:
        """What each item's content asserted when it was last read."""
        stated = defaultdict(set)
        for row in await self._tx.rows(sql.stated_by, list(owners)) if owners else ():
            stated[row["owner_id"]].add(_assertion(row))
        return stated

    async def add(self, links: Collection[Owned]) -> set[UUID]:
        return _ends(await self._tx.rows(sql.add, _rows(links))) if links else set()

    async def remove(self, links: Collection[Owned]) -> set[UUID]:
        return _ends(await self._tx.rows(sql.remove, _rows(links))) if links else set()

    async def rebind(self, keys: Collection[str]) -> set[UUID]:
        """For keys that may now name another item, or none."""
        return _ends(await self._tx.rows(sql.rebind, list(keys))) if keys else set()

    async def rebind_for_scope(
        self, names: Collection[str], workspaces: Collection[str]
    ) -> set[UUID]:
        """For the links whose meaning turns on a scope's names or on its workspace's."""
        return await self.rebind(
            await self._tx.column(sql.turning_on, list(names), list(workspaces))
        )

    async def fetch_waiting(self, *, keys: Collection[str] = (), scope: UUID | None = None) -> None:
        """Queue reads of the items that links wait for: those with these keys, or in this scope."""
        if keys or scope:
            for connection_id in await self._tx.column(sql.fetch_waiting, list(keys), scope):
                queue.notify(self._tx, connection_id, Feed.SWEEP)


def _assertion(row: Row) -> StatedLink:
    key = Key(row["other_repo"], row["other_sigil"], row["other_number"])
    return StatedLink(
        Reference(key, row["other_host"], row["other_workspace"]),
        Relation(row["relation"]),
        Origin(row["origin"]),
        row["inbound"],
        tuple(row["longer_prefixes"]),
    )


def _ends(rows: Iterable[Row]) -> set[UUID]:
    return {id for row in rows for id in row if id}


def _rows(links: Iterable[Owned]) -> list[dict[str, Any]]:
    return [
        {
            "owner_id": owner,
            "other_key": str(link.other.key),
            "other_host": link.other.host,
            "other_workspace": link.other.workspace,
            "longer_prefixes": link.longer_prefixes,
            "other_repo": link.other.key.repo,
            "other_sigil": link.other.key.sigil,
            "other_number": link.other.key.number,
            "origin": link.origin,
            "relation": link.relation,
            "inbound": link.inbound,
            "rank": link.rank,
        }
        for owner, link in links
    ]
