"""Reads queued keys in bulk, for webhooks and for whatever a sweep or audit queues."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Sequence
from uuid import UUID, uuid4

from ingest.context import ConnectionContext
from ingest.errors import describe
from ingest.lease import renewing
from ingest.pipeline.run import run_batch
from ingest.reads.by_id import ById
from ingest.reads.outage import OutageProbe, Reach
from ingest.transport.rate_gate import spending
from model.errors import DatabaseDown
from model.items.keys import Handle
from model.store.db.changes import Change
from model.sync.budget import Urgency
from model.sync.read import QueuedRead, ReadStart
from model.sync.run import Feed

POLL_SECONDS = 1.0
# The worker rests this long before it looks at the queue unasked, so subscribers are told first.
SHORTEST_WAIT_SECONDS = 0.01
# A read that takes longer than this no longer holds up the next.
SLOW_SECONDS = 1.0
READS_AT_ONCE = 4
# In an outage all reads pause: for 4 backoffs at first, doubling up to 30.
PAUSES = (4, 30)

_URGENCY = {Feed.WEBHOOK: Urgency.LIVE, Feed.SWEEP: Urgency.CHANGES, Feed.AUDIT: Urgency.BULK}


class QueueWorker:
    def __init__(self, context: ConnectionContext) -> None:
        self._context = context
        self._queue = context.mirror.queue
        self._policy = context.policy

    async def run(self, feed: Feed) -> None:
        """Run until cancelled. Each feed has its own loop, so that none waits behind another."""
        slots = asyncio.Semaphore(READS_AT_ONCE)
        with self._queue.listen(feed) as listener, spending(_URGENCY[feed]):
            async with asyncio.TaskGroup() as readings:
                while True:
                    await slots.acquire()
                    reader, reads, began = await self._claim(feed)
                    if not reads:
                        slots.release()
                        await self._until_due(feed, listener.wait)
                        continue
                    reading = readings.create_task(self._read_leased(reader, reads, began))
                    reading.add_done_callback(lambda _: slots.release())
                    await asyncio.wait([reading], timeout=SLOW_SECONDS)
                    notified = listener.was_notified()
                    await self._pause(len(reads), notified and feed is Feed.WEBHOOK)
                    if not notified and len(reads) < self._context.source.read_size:
                        await self._until_due(feed, listener.wait)

    async def until_quiet(self) -> None:
        """Work on the queue until every key has been tried once."""
        while await self._queue.untried():
            worked = False
            for feed, urgency in _URGENCY.items():
                with spending(urgency):
                    if await self._context.gate.wait_needed():
                        continue
                    reader, reads, began = await self._claim(feed)
                    if reads:
                        await self._read_leased(reader, reads, began)
                        worked = True
            if not worked:
                await asyncio.sleep(0.05)

    async def _until_due(self, feed: Feed, wait: Callable[[float], Awaitable[bool]]) -> None:
        """Wait until a key may be due, once a claim has taken all that were."""
        if not await wait(SHORTEST_WAIT_SECONDS):
            due_in = await self._queue.next_due_in(feed)
            await wait(POLL_SECONDS if due_in is None else min(POLL_SECONDS, due_in))

    async def _pause(self, keys: int, arriving: bool) -> None:
        """Let a batch build up, for longer on a scarce budget. A full one waits only for intake."""
        if keys < self._context.source.read_size:
            share = 1 if self._context.gate.share_left < 0.5 else min(1, (keys - 1) / 10)
            await asyncio.sleep(share * self._policy.key_rest.total_seconds())
        elif arriving:
            await self._context.mirror.inbox.bursts.make_way()

    async def _claim(self, feed: Feed) -> tuple[UUID, list[QueuedRead], ReadStart]:
        await self._context.gate.until_open()
        reader, most = uuid4(), self._context.source.read_size
        reads, began = await self._queue.claim(reader, feed, most=most, lease=self._policy.lease)
        return reader, reads, began

    async def _read_leased(
        self, reader: UUID, reads: Sequence[QueuedRead], began: ReadStart
    ) -> None:
        ids_or_keys, lease = [read.id_or_key for read in reads], self._policy.lease
        async with renewing(lambda: self._queue.renew(reader, ids_or_keys, lease), lease):
            # Waiting for the budget half way would hold up new deliveries for these keys too.
            with spending(Urgency.LIVE):
                await self._read(reader, reads, began, OutageProbe(self._context))

    async def _read(
        self, reader: UUID, reads: Sequence[QueuedRead], began: ReadStart, probe: OutageProbe
    ) -> bool:
        """Read, confining a failure to what causes it. Return False if the connection is down."""
        if not (error := await self._try(reader, reads, began)):
            return True
        reach = await probe.reach_of(error, [read.handle for read in reads])
        backoff = self._policy.backoff
        if reach is Reach.CONNECTION:
            await self._queue.pause(reader, describe(error), *(n * backoff for n in PAUSES))
            return False
        if reach is Reach.SCOPE:
            await self._queue.fail({read.id_or_key: describe(error) for read in reads}, backoff)
        elif len(reads) > 1:
            for part in _halves(reads):
                if not await self._read(reader, part, began, probe):
                    return False
        # An outage may have ended just before the other item was read, so this one is tried again.
        elif error := await self._try(reader, reads, began):
            await self._queue.fail({reads[0].id_or_key: describe(error)}, backoff, set_aside=True)
        return True

    async def _try(
        self, reader: UUID, reads: Sequence[QueuedRead], began: ReadStart
    ) -> Exception | None:
        on_demand = {read.id_or_key for read in reads if read.on_demand}
        request = ById(
            began,
            [read.handle for read in reads],
            self._context.read_size,
            moved={read.id_or_key for read in reads if read.moved},
            on_demand=on_demand,
            batch_size=self._policy.backfill_batch_size if on_demand else None,
        )
        in_outage = False
        set_aside: set[str] = set()

        async def acknowledge(change: Change, in_batch: Collection[str]) -> list[Handle]:
            nonlocal in_outage
            set_aside.update(in_batch)
            if request.left:
                return []
            done = [read for read in reads if read.id_or_key not in set_aside]
            rest = self._policy.key_rest
            in_outage = await self._queue.acknowledge(change.tx, reader, done, rest)
            return [read.handle for read in done]

        try:
            stored = await run_batch(self._context, request, reads[0].feed, acknowledge)
            while request.left:
                # The runs that store the rest ask the provider for nothing.
                request.handles = ()
                await run_batch(self._context, request, reads[0].feed, acknowledge)
        except DatabaseDown:
            raise
        except Exception as error:
            return error
        sweeps = self._context.mirror.sweeps
        await sweeps.add_notes({read.handle.scope for read in reads}, request.notes)
        if reads[0].feed is Feed.SWEEP and not on_demand:
            await sweeps.count_unannounced(stored.edited_in, began.at)
        if in_outage:
            await sweeps.end_outage()
        return None


def _halves(reads: Sequence[QueuedRead]) -> tuple[list[QueuedRead], list[QueuedRead]]:
    """Split the reads in two, by scope before by key, so that a scope's outage is seen as one."""
    scopes = list(dict.fromkeys(read.handle.scope.repo for read in reads))
    if len(scopes) == 1:
        return list(reads[: len(reads) // 2]), list(reads[len(reads) // 2 :])
    first = set(scopes[: len(scopes) // 2])
    return (
        [read for read in reads if read.handle.scope.repo in first],
        [read for read in reads if read.handle.scope.repo not in first],
    )
