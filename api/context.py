"""The resolvers of one operation share a snapshot, a batcher and the limits on a response."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Sequence
from contextlib import AsyncExitStack
from functools import partial
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

import strawberry

from api.batcher import Batcher, BatchFunction
from api.card_cache import CardCache
from api.dependencies import Dependencies
from api.futures import ignore_unawaited_error
from api.live.log_follower import LogFollowers
from api.markdown.pending import PendingHtml
from model.access.roles import Grant
from model.errors import Refused
from model.store.db.pools import Workload
from model.store.db.transaction import Transaction

P = ParamSpec("P")
T = TypeVar("T")

MOST_NODES = 25_000
MOST_BYTES = 16_000_000
# It takes a list of parents, and returns each one's value.
BatchLoader = Callable[["Context", Sequence[Any]], Awaitable[Sequence[Any]]]


class TooLarge(Refused):
    """This error ends the whole operation, and not just the field that met it."""

    @classmethod
    def in_bytes(cls) -> Self:
        return cls(f"the answer would be larger than {MOST_BYTES / 1e6:g} MB; ask for less")


class Context:
    """Inside `async with`, every read is of one snapshot; without it, each read has its own."""

    def __init__(
        self,
        dependencies: Dependencies,
        log_followers: LogFollowers,
        grant: Grant,
        *,
        routine: bool = False,
        workload: Workload = Workload.READERS,
        card_cache: CardCache | None = None,
    ) -> None:
        self.dependencies = dependencies
        self.log_followers = log_followers
        self.grant = grant
        # Only an operation that is cached by revision has one.
        self.card_cache = card_cache
        self.store = dependencies.store_of(grant.tenant_id, workload)
        self.connectors = dependencies.connectors_of(grant.tenant_id)
        self._open_snapshot = partial(self.store.snapshot, routine=routine)
        self._nodes = 0
        self.bytes_spent = 0
        self.pending_html: list[PendingHtml] = []
        # This is the snapshot's revision, where the response may be cached.
        self.revision: int | None = None
        self._ended = False
        self._exit_stack: AsyncExitStack | None = None
        self._tx: Transaction | None = None
        self._read_lock = asyncio.Lock()
        # The reads that are queued may bring more parents: the cards of the other lanes.
        self._batcher = Batcher(self._read_lock)

    async def __aenter__(self) -> Self:
        self._exit_stack = AsyncExitStack()
        return self

    async def __aexit__(self, *_: object) -> None:
        self._ended = True
        self._batcher.cancel()
        await asyncio.shield(ignore_unawaited_error(asyncio.create_task(self._close_snapshot())))

    async def read(
        self,
        read: Callable[Concatenate[Transaction, P], Awaitable[T]],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        async with self._read_lock:
            # The executor lets a failed field's siblings run on, though nobody waits for them.
            if self._ended:
                raise asyncio.CancelledError
            if not self._exit_stack:
                async with self._open_snapshot() as tx:
                    return await read(tx, *args, **kwargs)
            self._tx = self._tx or await self._exit_stack.enter_async_context(self._open_snapshot())
            result = await read(self._tx, *args, **kwargs)
        # The next read gets under way, so that PostgreSQL works while this result is used.
        await asyncio.sleep(0)
        return result

    async def catch_up(self) -> None:
        """Begin the snapshot, and bring the card cache up to its revision."""
        assert self.card_cache
        tenant_id = self.grant.tenant_id
        since = self.card_cache.position(tenant_id)
        self.revision = await self.read(self.card_cache.catch_up, tenant_id, since)

    async def load(self, batch: BatchLoader, parent: Any) -> Any:
        return (await self.load_all(batch, [parent]))[0]

    async def load_all(
        self, batch: BatchLoader, parents: Sequence[Any], *, alone: bool = False
    ) -> Sequence[Any]:
        """Load each parent's value. Loads at about the same time share one call, unless `alone`."""
        load = partial(batch, self)
        values = await (load(parents) if alone else self.batch(batch, load, parents))
        self.spend(sum([len(value) for value in values if type(value) is list]))
        return values

    async def batch(
        self, key: Hashable, work: BatchFunction, inputs: Sequence[Any]
    ) -> Sequence[Any]:
        """Return each input's result. Callers with one key at about the same time share a call."""
        return await self._batcher.submit(key, work, inputs)

    def spend(self, nodes: int) -> None:
        self._nodes += nodes
        if self._nodes > MOST_NODES:
            raise TooLarge(f"the answer would hold more than {MOST_NODES:,} objects; ask for less")

    @property
    def bytes_left(self) -> int:
        return MOST_BYTES - self.bytes_spent

    def spend_bytes(self, size: int) -> None:
        self.bytes_spent += size
        if self.bytes_spent > MOST_BYTES:
            raise TooLarge.in_bytes()

    async def _close_snapshot(self) -> None:
        async with self._read_lock:
            stack, self._exit_stack, self._tx = self._exit_stack, None, None
            if stack:
                await stack.aclose()


Info = strawberry.Info[Context, None]
