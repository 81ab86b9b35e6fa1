"""Takes a walk through the pipeline, segment by segment."""

import asyncio
from collections.abc import AsyncIterator, Callable, Collection
from datetime import UTC, datetime
from typing import Any, TypeVar
from uuid import UUID

from ingest.context import ConnectionContext
from ingest.errors import ProviderError
from ingest.pipeline.run import run_batch
from ingest.sweeps.segment import Segment
from model.errors import Unstorable
from model.items.keys import Handle
from model.store.db.changes import Change
from model.sync.run import Feed
from model.sync.scope import Scope
from model.sync.walk import Purpose, Walk, Window

T = TypeVar("T")

# A longer wait for the budget than this stops a segment short.
LONG_WAIT_SECONDS = 5

# It is called with a scope's name and a count of items, as they are read.
Progress = Callable[[str, int], None]


class Walker:
    def __init__(
        self, context: ConnectionContext, scope: Scope, progress: Progress | None = None
    ) -> None:
        self._context = context
        self._scope = scope
        self._progress = progress
        self._running: set[asyncio.Task[Any]] = set()

    def cold_window(self, *, ids_only: bool = False) -> Window:
        return Window(datetime.now(UTC) - self._context.policy.cold_start, True, ids_only)

    async def catch_up(self, since: datetime | None = None) -> None:
        """Read what changed since then, or else since the watermark."""
        since = since or self._scope.watermark
        assert since
        if interrupted := await self._context.mirror.walks.unfinished(
            self._scope.id, Purpose.CHANGES
        ):
            await self.walk(interrupted)
            since = interrupted.started_at or since
        await self.walk(Walk(Purpose.CHANGES, Window(since - self._context.policy.overlap)))

    async def walk(self, walk: Walk, should_pause: Callable[[], bool] | None = None) -> bool:
        """Return True once the whole walk is stored. It pauses only if `should_pause` is given."""
        if should_pause and await self._out_of_budget():
            return False
        segment = await self._segment(walk)
        try:
            while True:
                ahead = self._track(asyncio.create_task(self._read_ahead(segment, should_pause)))
                await self._store(segment)
                if not (following := await ahead):
                    return segment.done
                segment = following
        finally:
            for task in self._running:
                task.cancel()

    async def cold_ids(self) -> AsyncIterator[list[Handle]]:
        """Yield the items that a cold start would read, a segment at a time."""
        segment = await self._segment(Walk(Purpose.COLD_START, self.cold_window(ids_only=True)))
        while True:
            await segment.fetch(self._context.source)
            yield segment.named
            if segment.done:
                return
            segment = await self._segment(segment.walk, segment)

    async def _read_ahead(
        self, segment: Segment, should_pause: Callable[[], bool] | None
    ) -> Segment | None:
        """Start on the next segment while this one is stored, unless the walk is to pause."""
        await self._track(segment.read(self._context.source))
        if segment.done or (should_pause and (should_pause() or await self._out_of_budget())):
            return None
        following = await self._segment(segment.walk, segment)
        self._track(following.read(self._context.source))
        return following

    def _track(self, task: asyncio.Task[T]) -> asyncio.Task[T]:
        """Cancel the task when the walk ends, and keep asyncio from logging an unread failure."""
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        task.add_done_callback(lambda _: task.cancelled() or task.exception())
        return task

    async def _out_of_budget(self) -> bool:
        return await self._context.gate.wait_needed() > LONG_WAIT_SECONDS

    async def _segment(self, walk: Walk, previous: Segment | None = None) -> Segment:
        policy, is_backfill = self._context.policy, walk.purpose.is_backfill
        return Segment(
            await self._context.mirror.sweeps.begin_read(),
            self._scope.name,
            walk,
            size=policy.segment_size,
            page_size=self._context.page_size,
            out_of_budget=self._out_of_budget,
            previous=previous,
            batch_size=policy.backfill_batch_size if is_backfill else policy.batch_size,
        )

    async def _store(self, segment: Segment) -> None:
        mirror, walks = self._context.mirror, self._context.mirror.walks

        async def advance(change: Change) -> None:
            await mirror.queue.enqueue(change.tx, segment.named, Feed.SWEEP)
            await (walks.end if segment.done else walks.save)(change, self._scope.id, segment.walk)

        async def save_progress(change: Change, _: Collection[str]) -> list[Handle]:
            if segment.left:
                return []
            await advance(change)
            return segment.listed

        edited: set[UUID] = set()
        try:
            while True:
                stored = await run_batch(
                    self._context, segment, Feed.SWEEP, save_progress, self._scope.repo
                )
                edited |= stored.edited_in
                if not segment.left:
                    break
        except (Unstorable, ProviderError):
            if not segment.is_read:
                raise
            # The queue worker reads them by id, and finds the one that a later node fails on.
            async with mirror.changing("a sweep") as change:
                await mirror.queue.enqueue(change.tx, segment.listed, Feed.SWEEP)
                await advance(change)
        taken = len({handle.id_or_key for handle in (*segment.listed, *segment.named)})
        sweeps = self._context.mirror.sweeps
        await sweeps.add_notes([self._scope.name], segment.notes, segment.skipped)
        if segment.done and segment.walk.purpose is Purpose.CHANGES and self._scope.watermark:
            await sweeps.count_unannounced(edited, segment.began.at)
        if self._progress:
            self._progress(self._scope.repo, taken)
