"""What the resolvers of one operation share."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from functools import partial
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

import strawberry

from api.abandoned import may_be_abandoned
from api.batcher import Batcher
from api.dependencies import Dependencies
from api.live.log_tail import Tails
from api.markdown.pending import PendingHtml
from model.access.roles import Grant
from model.errors import Refused
from model.store.db.pools import Workload
from model.store.db.transaction import Transaction

P = ParamSpec("P")
T = TypeVar("T")

MOST_NODES = 25_000
MOST_BYTES = 16_000_000
# From a list of parents to each one's value.
BatchLoader = Callable[["Context", Sequence[Any]], Awaitable[Sequence[Any]]]


class TooLarge(Refused):
    """It ends the whole operation, and not just the field that met it."""

    @classmethod
    def in_bytes(cls) -> Self:
        return cls(f"the answer would be larger than {MOST_BYTES / 1e6:g} MB; ask for less")


class Context:
    """Inside `async with`, every read is of one snapshot; without it, each read has its own."""

    def __init__(
        self,
        dependencies: Dependencies,
        tails: Tails,
        grant: Grant,
        *,
        routine: bool = False,
        workload: Workload = Workload.READERS,
    ) -> None:
        self.dependencies = dependencies
        self.tails = tails
        self.grant = grant
        self.store = dependencies.store_of(grant.tenant_id, workload)
        self.connectors = [
            f for f in dependencies.connectors if f.connection.tenant_id == grant.tenant_id
        ]
        self._snapshot = partial(self.store.snapshot, routine=routine)
        self._nodes = 0
        self.bytes_spent = 0
        self.pending_html: list[PendingHtml] = []
        # That of its snapshot, where the answer may be kept.
        self.revision: int | None = None
        self._ended = False
        self._pinned: AsyncExitStack | None = None
        self._tx: Transaction | None = None
        self._turn = asyncio.Lock()
        # The reads that are queued may bring more parents: the cards of the other lanes.
        self._batcher = Batcher(self._turn)

    async def __aenter__(self) -> Self:
        self._pinned = AsyncExitStack()
        return self

    async def __aexit__(self, *_: object) -> None:
        self._ended = True
        self._batcher.cancel()
        await asyncio.shield(may_be_abandoned(asyncio.create_task(self._unpin())))

    async def read(
        self,
        read: Callable[Concatenate[Transaction, P], Awaitable[T]],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        async with self._turn:
            # The executor lets a failed field's siblings run on, though nobody waits for them.
            if self._ended:
                raise asyncio.CancelledError
            if not self._pinned:
                async with self._snapshot() as tx:
                    return await read(tx, *args, **kwargs)
            self._tx = self._tx or await self._pinned.enter_async_context(self._snapshot())
            result = await read(self._tx, *args, **kwargs)
        # The next read gets under way, so that PostgreSQL works while this result is used.
        await asyncio.sleep(0)
        return result

    async def load(self, batch: BatchLoader, parent: Any) -> Any:
        return (await self.load_all(batch, [parent]))[0]

    async def load_all(self, batch: BatchLoader, parents: Sequence[Any]) -> Sequence[Any]:
        """Parents that ask at about the same time share one call of `batch`."""
        values = await self._batcher.ask(batch, partial(batch, self), parents)
        self.spend(sum([len(value) for value in values if type(value) is list]))
        return values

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

    async def _unpin(self) -> None:
        async with self._turn:
            pinned, self._pinned, self._tx = self._pinned, None, None
            if pinned:
                await pinned.aclose()


Info = strawberry.Info[Context, None]
