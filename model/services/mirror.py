"""Gathers one connection's storage, which is all that ingest is given of the database."""

from contextlib import AbstractAsyncContextManager

from model.services.agents.detection import Detection
from model.services.agents.upkeep import JobUpkeep
from model.services.changes import changing
from model.services.inbox import Inbox
from model.services.outbox.outcomes import Outbox
from model.services.pulls.follow_ups import FollowUps
from model.services.pulls.followed_pulls import FollowedPulls
from model.services.scopes.connection_scopes import Scopes
from model.services.teams.imports import TeamImports
from model.store.db import first_statistics
from model.store.db.changes import Change
from model.store.db.database import Store
from model.store.items.inventory import Inventory
from model.store.items.item_writes import Items
from model.store.items.links import Links
from model.store.items.search_index import SearchIndex
from model.store.scopes.bulk import BulkLeases
from model.store.scopes.sweeps import Sweeps
from model.store.scopes.walks import Walks
from model.store.sync import runs
from model.store.sync.hooks import InstalledHooks
from model.store.sync.queue import Queue
from model.store.sync.rate_gates import RateGates
from model.sync.run import Run
from model.sync.scope import Connection


class Mirror:
    def __init__(self, store: Store, connection: Connection) -> None:
        self._store = store
        self.connection = connection
        self.inbox = Inbox(store, connection.id)
        self.queue = Queue(store, connection.id)
        self.rate_gates = RateGates(store, connection.id)
        self.hooks = InstalledHooks(store, connection.id)
        self.scopes = Scopes(store, connection)
        self.sweeps = Sweeps(store, connection.id)
        self.walks = Walks(store)
        self.bulk = BulkLeases(store, connection.id)
        self.inventory = Inventory(store, connection.id)
        self.search_index = SearchIndex(store)
        self.teams = TeamImports(store, connection)
        self.detection = Detection(connection.id)
        self.outbox = Outbox(store, connection.id)
        self.job_upkeep = JobUpkeep(store, connection.id)
        self.followed_pulls = FollowedPulls(store, connection.id)
        self.follow_ups = FollowUps(store, connection.id)

    def changing(self, cause: str) -> AbstractAsyncContextManager[Change]:
        return changing(self._store, cause)

    def changing_batch(self, cause: str, *, is_small: bool) -> AbstractAsyncContextManager[Change]:
        return changing(self._store, cause, routine=True, bulk=not is_small)

    def items(self, change: Change) -> Items:
        return Items(change, self.connection)

    def links(self, change: Change) -> Links:
        return Links(change)

    async def gather_first_statistics(self) -> None:
        await first_statistics.gather(self._store.database)

    async def record(self, run: Run) -> None:
        await runs.record(self._store, self.connection, run)
