"""Stores links, and ties each to the item that it names once that is mirrored."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any
from uuid import UUID

from model.items.keys import Key, Reference
from model.links.link import Origin, Relation, StatedLink
from model.links.link_plan import OwnedLink
from model.store.db.changes import Change
from model.store.db.statements import Statements
from model.store.db.transaction import Row
from model.store.sync import queue
from model.sync.run import Feed

sql = Statements(__file__)

_FETCH_BY_KEY = sql.fetch_waiting.format(which="link.other_key = ANY($1::text[])")
_FETCH_IN_SCOPE = sql.fetch_waiting.format(which="scope.id = $1")


class Links:
    def __init__(self, change: Change) -> None:
        self._change = change
        self._tx = change.tx

    async def stated_by(self, owners: Collection[UUID]) -> dict[UUID, set[StatedLink]]:
        """Return the links that each item's content stated when it was last read."""
        stated = defaultdict(set)
        for row in await self._tx.rows(sql.stated_by, list(owners)) if owners else ():
            stated[row["owner_id"]].add(_stated_link(row))
        return stated

    async def add(self, links: Collection[OwnedLink]) -> None:
        if links:
            await self._change.write(sql.add, _rows(links))

    async def remove(self, links: Collection[OwnedLink]) -> None:
        if links:
            await self._change.write(sql.remove, _rows(links))

    async def remove_explicit(self, pull_id: UUID, key: Key, issues: Sequence[UUID]) -> bool:
        return bool(await self._change.write(sql.remove_explicit, pull_id, str(key), issues))

    async def remove_explicit_to(self, ids: Sequence[UUID]) -> None:
        await self._change.write(sql.remove_explicit_to, ids)

    async def origin_shown(self, pull_id: UUID, issues: Sequence[UUID]) -> Origin | None:
        """Return the origin of the link that shows the pull request on one of these issues."""
        origin = await self._tx.value(sql.origin_shown, pull_id, issues)
        return Origin(origin) if origin else None

    async def rebind(self, keys: Collection[str]) -> None:
        """Look up again the links to keys that may now name another item, or none."""
        if keys:
            await self._change.write(sql.rebind, list(keys))

    async def rebind_for_scope(self, names: Collection[str], workspaces: Collection[str]) -> None:
        """Look up again the links whose meaning depends on these scopes' or workspaces' names."""
        await self.rebind(await self._tx.column(sql.depending_on, list(names), list(workspaces)))

    async def fetch_waiting(self, *, keys: Collection[str] = (), scope: UUID | None = None) -> None:
        """Queue reads of the items that links wait for: those with these keys, or in this scope."""
        if keys or scope:
            statement, which = (_FETCH_IN_SCOPE, scope) if scope else (_FETCH_BY_KEY, list(keys))
            for connection_id in await self._tx.column(statement, which):
                queue.notify(self._tx, connection_id, Feed.SWEEP)


def _stated_link(row: Row) -> StatedLink:
    key = Key(row["other_repo"], row["other_sigil"], row["other_number"])
    return StatedLink(
        Reference(key, row["other_host"], row["other_workspace"]),
        Relation(row["relation"]),
        Origin(row["origin"]),
        row["inbound"],
        tuple(row["longer_prefixes"]),
    )


def _rows(links: Iterable[OwnedLink]) -> list[dict[str, Any]]:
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
