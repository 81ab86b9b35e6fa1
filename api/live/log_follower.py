"""Each process follows a tenant's change log once, for all of that tenant's subscribers."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable, Coroutine, Hashable, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any, TypeVar, TypeVarTuple
from uuid import UUID

from api.futures import ignore_unawaited_error
from api.live.subscriber_broadcast import Broadcaster
from ingest.supervise import supervise
from model.errors import DatabaseDown, Refused
from model.store.board import log
from model.store.board.log import LogDifference
from model.store.db.changes import LOG_TOPIC
from model.store.db.database import Store
from model.store.db.transaction import Transaction

T = TypeVar("T")
A = TypeVarTuple("A")
Work = Coroutine[Any, Any, T]

POLL_SECONDS = 1.0
MOST_SHARED_TASKS = 200
MOST_SEARCHES = 500
SEARCHES_AT_ONCE = 2


class LogFollower:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._tasks: dict[Hashable, asyncio.Task[Any]] = {}
        self.revision: int | None = None
        # This event is set, and replaced, each time that the revision changes.
        self.changed = asyncio.Event()
        self.broadcaster: Broadcaster[Any] = Broadcaster()
        self.subscribers = 0
        # Each search is read again after every change. Only a few run at once, so that the
        # database's load does not grow with their number. One that waited covers several changes.
        self.search_slots = asyncio.Semaphore(SEARCHES_AT_ONCE)
        # Views work through a large change one at a time, so that the loop goes on between them.
        self.large_change_lock = asyncio.Lock()
        self._searches: Counter[Hashable] = Counter()

    async def follow(self) -> None:
        with self._store.listen(LOG_TOPIC, self._store.tenant_id) as listener:
            while True:
                revision = await self._store.database.revision_of(self._store.tenant_id)
                if revision != self.revision:
                    changed, self.changed = self.changed, asyncio.Event()
                    self.revision, self._tasks = revision, {}
                    changed.set()
                await listener.wait(POLL_SECONDS)

    @contextmanager
    def count_search(self, search: Hashable) -> Iterator[None]:
        """Count the search as followed meanwhile, or raise `Refused` if there are too many."""
        if search not in self._searches and len(self._searches) >= MOST_SEARCHES:
            raise Refused(
                f"this server follows {MOST_SEARCHES} different searches already; query this one"
                " instead, or subscribe without `search`"
            )
        self._searches[search] += 1
        try:
            yield
        finally:
            self._searches[search] -= 1
            if not self._searches[search]:
                del self._searches[search]

    async def once(self, key: Hashable, work: Callable[[*A], Work[T]], *arguments: *A) -> T:
        """Do the work once for all callers that give this key at this revision."""
        tasks = self._tasks
        if not (task := tasks.get(key)):
            if len(tasks) >= MOST_SHARED_TASKS:
                del tasks[next(iter(tasks))]
            task = tasks[key] = ignore_unawaited_error(asyncio.create_task(work(*arguments)))
        try:
            result: T = task.result() if task.done() else await asyncio.shield(task)
        except Exception:
            tasks.pop(key, None)
            raise
        return result

    async def until_changed(self, since: int, concerns: Callable[[LogDifference], bool]) -> None:
        """Wait for a change that concerns the caller, or for more than the log can tell.

        Everyone's wait shares one read of the log, which holds nothing that is one viewer's.
        """
        while True:
            log_changed = self.changed
            change = await self.once((None, since), self.read, log.since, since, None)
            if change.reset or concerns(change):
                return
            since = change.revision
            await log_changed.wait()

    async def read(self, read: Callable[[Transaction, *A], Work[T]], *arguments: *A) -> T:
        """Read in one snapshot. Retry through an outage, for as long as anyone is subscribed."""
        while True:
            try:
                async with self._store.snapshot(routine=True) as tx:
                    return await read(tx, *arguments)
            except DatabaseDown:
                if not self.subscribers:
                    raise
                await asyncio.sleep(POLL_SECONDS / 2)


class LogFollowers:
    def __init__(self) -> None:
        self._running: dict[UUID, tuple[LogFollower, asyncio.Task[None]]] = {}

    def subscribers(self, tenant_id: UUID) -> int:
        return self._running[tenant_id][0].subscribers if tenant_id in self._running else 0

    def revision(self, tenant_id: UUID) -> int:
        """Return the latest that has been heard of, which may be behind the database's."""
        return (tenant_id in self._running and self._running[tenant_id][0].revision) or 0

    @asynccontextmanager
    async def of(self, store: Store) -> AsyncIterator[LogFollower]:
        """Subscribe to the tenant's follower, which runs for as long as it has a subscriber."""
        if store.tenant_id not in self._running:
            follower = LogFollower(store)
            task = asyncio.create_task(supervise("change log", follower.follow, POLL_SECONDS / 2))
            self._running[store.tenant_id] = follower, task
        follower, task = self._running[store.tenant_id]
        follower.subscribers += 1
        try:
            yield follower
        finally:
            follower.subscribers -= 1
            if not follower.subscribers:
                del self._running[store.tenant_id]
                task.cancel()
