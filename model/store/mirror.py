"""One connection's storage, as `ingest.ports` asks for it."""

from collections.abc import AsyncIterator, Collection, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from datetime import datetime, timedelta
from uuid import UUID

from model.coordinate import Handle, ScopeName
from model.read import Claim, Settled
from model.rules.evidence import sentence
from model.run import Feed, Run
from model.scope import Connection, ScopeIndex
from model.store import cards, journal, queue, scopes, sweeps, walks
from model.store.agents.outbox import Outbox
from model.store.agents.upkeep import JobUpkeep
from model.store.agents.watches import Watches
from model.store.bulk import BulkTurns
from model.store.changes import Change, changing
from model.store.database import Store
from model.store.gates import Gates
from model.store.inbox import Inbox
from model.store.inventory import Inventory
from model.store.items import Items
from model.store.links import Links
from model.store.reads import teams
from model.store.reads.items import by_id
from model.store.search_index import Merger
from model.store.teams import attribution
from model.store.teams.imports import TeamImports
from model.walk import Walk


class Writer:
    """One batch's transaction."""

    def __init__(self, change: Change, connection: Connection) -> None:
        self._change = change
        self._tx = change.tx
        self._id = connection.id
        self.items = Items(change, connection)
        self.links = Links(change.tx)
        self.watches = Watches(change, connection.id)

    async def scopes(self, names: Iterable[ScopeName]) -> ScopeIndex:
        return await scopes.index(self._tx, self._id, names)

    async def request_sweep(self, ids: Collection[UUID]) -> None:
        await scopes.request_sweep(self._tx, self._id, ids, audit=False)

    async def attribute(self, changed: Collection[UUID]) -> set[UUID]:
        return await attribution.refresh(self._change, changed, changed)

    async def winners(self, ids: Sequence[UUID]) -> list[dict[str, str | None]]:
        """Each item's team and why, for a dry run to show."""
        keys = await by_id(self._tx, ids)
        found = await teams.of_items(self._tx, ids), await teams.attributions(self._tx, ids)
        return [
            {
                "key": keys[id]["key"],
                "team": team["name"] if team else None,
                "why": sentence(best["source"], best["evidence"], best["project_name"]),
            }
            for id, team, ladder in zip(ids, *found, strict=True)
            for best in ladder[:1]
        ]

    async def settle(self, ids: Collection[UUID], changed: Collection[UUID]) -> list[Settled]:
        return await cards.settle(self._change, ids, changed)

    async def enqueue(self, handles: Iterable[Handle], feed: Feed) -> None:
        await queue.enqueue(self._tx, self._id, handles, feed)

    async def acknowledge(self, reader: UUID, claims: Sequence[Claim], rest: timedelta) -> None:
        await queue.acknowledge(self._tx, self._id, reader, claims, rest)

    async def set_aside(self, errors: Mapping[str, str], backoff: timedelta) -> None:
        await queue.back_off(self._tx, self._id, errors, backoff, set_aside=True)

    async def save_walk(self, scope_id: UUID, walk: Walk, *, done: bool) -> None:
        await (walks.end if done else walks.save)(self._tx, scope_id, walk)

    async def advance(self, scope_ids: Collection[UUID], watermark: datetime) -> None:
        await sweeps.advance(self._tx, scope_ids, watermark)


class Mirror:
    def __init__(self, store: Store, connection: Connection) -> None:
        self._store = store
        self._merger = Merger(store)
        self.connection = connection
        self.scopes = scopes.Scopes(store, connection)
        self.sweeps = sweeps.Sweeps(store, connection.id)
        self.walks = walks.Walks(store)
        self.bulk = BulkTurns(store, connection.id)
        self.inventory = Inventory(store, connection.id)
        self.queue = queue.Queue(store, connection.id)
        self.inbox = Inbox(store, connection)
        self.outbox = Outbox(store, connection.id)
        self.job_upkeep = JobUpkeep(store, connection.id)
        self.gates = Gates(store, connection.id)
        self.teams = TeamImports(store, connection)

    @asynccontextmanager
    async def writing(self, cause: str) -> AsyncIterator[Writer]:
        async with changing(self._store, cause) as change:
            yield (writer := Writer(change, self.connection))
        self._merger.added(writer.items.written)

    async def record(self, run: Run) -> None:
        await journal.record(self._store, self.connection, run)
