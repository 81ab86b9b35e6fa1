"""One connection's storage, as `ingest.ports` asks for it."""

from collections.abc import AsyncIterator, Collection, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from datetime import datetime, timedelta
from uuid import UUID

from model.items.keys import Handle, ScopeName
from model.store.agents.outbox import Outbox
from model.store.agents.snapshots import Watches
from model.store.agents.upkeep import JobUpkeep
from model.store.board import cards
from model.store.board.listings import by_id
from model.store.db.changes import Change, changing
from model.store.db.database import Store
from model.store.items.inventory import Inventory
from model.store.items.item_writes import Items
from model.store.items.links import Links
from model.store.items.search_index import Merger
from model.store.scopes import scopes, sweeps, walks
from model.store.scopes.bulk import BulkTurns
from model.store.sync import queue, retention
from model.store.sync.deliveries import Inbox
from model.store.sync.rate_gates import RateGates
from model.store.teams import attribution, team_reads
from model.store.teams.imports import TeamImports
from model.sync.read import LoggedCard, QueuedRead
from model.sync.run import Feed, Run
from model.sync.scope import Connection, ScopeIndex
from model.sync.walk import Walk
from model.teams.evidence import sentence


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
        found = (
            await team_reads.of_items(self._tx, ids),
            await team_reads.attributions(self._tx, ids),
        )
        return [
            {
                "key": keys[id]["key"],
                "team": team["name"] if team else None,
                "why": sentence(best["source"], best["evidence"], best["project_name"]),
            }
            for id, team, ladder in zip(ids, *found, strict=True)
            for best in ladder[:1]
        ]

    async def settle(self, ids: Collection[UUID], changed: Collection[UUID]) -> list[LoggedCard]:
        return await cards.settle(self._change, ids, changed)

    async def enqueue(self, handles: Iterable[Handle], feed: Feed) -> None:
        await queue.enqueue(self._tx, self._id, handles, feed)

    async def acknowledge(
        self, reader: UUID, claims: Sequence[QueuedRead], rest: timedelta
    ) -> None:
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
        self.gates = RateGates(store, connection.id)
        self.teams = TeamImports(store, connection)

    @asynccontextmanager
    async def writing(self, cause: str) -> AsyncIterator[Writer]:
        async with changing(self._store, cause) as change:
            yield (writer := Writer(change, self.connection))
        self._merger.added(writer.items.written)

    async def record(self, run: Run) -> None:
        await retention.record(self._store, self.connection, run)
