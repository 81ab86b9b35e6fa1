"""Each process follows a tenant's change log once, and works out each distinct view once."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable, Coroutine, Hashable, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any, TypeVar, TypeVarTuple
from uuid import UUID

from api.abandoned import may_be_abandoned
from api.live.broadcast import Audiences
from ingest.supervise import supervise
from model.errors import DatabaseDown, Refused
from model.store.db.database import Store
from model.store.db.transaction import Transaction

T = TypeVar("T")
A = TypeVarTuple("A")
Work = Coroutine[Any, Any, T]

POLL_SECONDS = 1.0
MOST_SHARED = 200
MOST_SEARCHES = 500
SEARCHES_AT_ONCE = 2


class Tail:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._shared: dict[Hashable, asyncio.Task[Any]] = {}
        self.revision: int | None = None
        # Set, and replaced, each time that the revision changes.
        self.moved = asyncio.Event()
        self.audiences: Audiences[Any] = Audiences()
        self.subscribers = 0
        # Each search is read again after every change. They take turns, so that the database's
        # load does not grow with their number, and one that has waited covers several changes.
        self.search_turns = asyncio.Semaphore(SEARCHES_AT_ONCE)
        # Views take turns to work through a large change, so that the loop goes on between them.
        self.large_change_turns = asyncio.Lock()
        self._searches: Counter[Hashable] = Counter()

    async def follow(self) -> None:
        with self._store.listen("log", self._store.tenant_id) as listener:
            while True:
                revision = await self._store.database.revision_of(self._store.tenant_id)
                if revision != self.revision:
                    moved, self.moved = self.moved, asyncio.Event()
                    self.revision, self._shared = revision, {}
                    moved.set()
                await listener.wait(POLL_SECONDS)

    @contextmanager
    def searching(self, search: Hashable) -> Iterator[None]:
        """Raises `Refused`."""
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

    async def shared(self, key: Hashable, work: Callable[[*A], Work[T]], *arguments: *A) -> T:
        """Done once for all who ask with this key at this revision."""
        shared = self._shared
        if not (task := shared.get(key)):
            if len(shared) >= MOST_SHARED:
                del shared[next(iter(shared))]
            task = shared[key] = may_be_abandoned(asyncio.create_task(work(*arguments)))
        try:
            result: T = task.result() if task.done() else await asyncio.shield(task)
        except Exception:
            shared.pop(key, None)
            raise
        return result

    async def read(self, read: Callable[[Transaction, *A], Work[T]], *arguments: *A) -> T:
        """In one snapshot. It outwaits an outage, for as long as anyone is subscribed."""
        while True:
            try:
                async with self._store.snapshot(routine=True) as tx:
                    return await read(tx, *arguments)
            except DatabaseDown:
                if not self.subscribers:
                    raise
                await asyncio.sleep(POLL_SECONDS / 2)


class Tails:
    def __init__(self) -> None:
        self._tails: dict[UUID, tuple[Tail, asyncio.Task[None]]] = {}

    def subscribers(self, tenant_id: UUID) -> int:
        return self._tails[tenant_id][0].subscribers if tenant_id in self._tails else 0

    @asynccontextmanager
    async def of(self, store: Store) -> AsyncIterator[Tail]:
        """A tail runs for as long as it has a subscriber."""
        if store.tenant_id not in self._tails:
            tail = Tail(store)
            following = asyncio.create_task(supervise("tail", tail.follow, POLL_SECONDS / 2))
            self._tails[store.tenant_id] = tail, following
        tail, following = self._tails[store.tenant_id]
        tail.subscribers += 1
        try:
            yield tail
        finally:
            tail.subscribers -= 1
            if not tail.subscribers:
                del self._tails[store.tenant_id]
                following.cancel()
