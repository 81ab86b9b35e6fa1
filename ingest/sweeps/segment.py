"""A segment is a run of a walk's pages, of which nothing is stored unless all arrive."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial

from ingest.errors import CredentialRefused, CursorRefused, Forbidden, ProviderError
from ingest.pipeline.batch import Batch, Envelope, SetAside
from ingest.pipeline.request import ReadRequest
from ingest.source import Page, Source
from ingest.transport.batch_size import BatchSize
from ingest.transport.http import without_retries
from model.items.keys import Handle, ScopeName
from model.sync.read import Gone, ReadStart
from model.sync.walk import Position, Walk, Window


class Segment(ReadRequest):
    """After `fetch`, `walk` is where the next segment starts."""

    by_id = False

    def __init__(
        self,
        began: ReadStart,
        scope: ScopeName,
        walk: Walk,
        *,
        size: int,
        page_size: BatchSize,
        out_of_budget: Callable[[], Awaitable[bool]],
        previous: "Segment | None" = None,
        batch_size: int | None = None,
    ) -> None:
        super().__init__(began, batch_size)
        self.walk = walk
        self.done = False
        self.skipped = 0
        # A listing only names these items, so they are read by id.
        self.named: list[Handle] = []
        self._scope = scope
        self._room = size
        self._out_of_budget = out_of_budget
        self._page_size = page_size
        self._cursors: set[tuple[object, ...]] = previous._cursors if previous else set()
        self._origins: dict[str, datetime | None] = previous._origins if previous else {}
        self._reading: asyncio.Task[None] | None = None
        self._read: dict[str, Envelope | Gone | SetAside] = {}

    @property
    def listed(self) -> list[Handle]:
        return [each.handle for each in self._read.values()]

    @property
    def is_read(self) -> bool:
        """Say whether every page has arrived."""
        reading = self._reading
        return bool(reading and reading.done() and not reading.exception())

    def read(self, source: Source) -> asyncio.Task[None]:
        """Start reading every page, once. A failure is left for `fetch` to raise."""
        self._reading = self._reading or asyncio.create_task(self._read_pages(source))
        return self._reading

    async def fetch(self, source: Source) -> Batch[Envelope]:
        if not self.left:
            await self.read(source)
            self.left = list(self._read.values())
        batch = self._next_batch()
        is_last = self.done and not self.left
        if is_last and self.walk.started_at and not self.walk.purpose.is_backfill:
            self.completes = self._scope, self.walk.started_at
        return batch

    async def _read_pages(self, source: Source) -> None:
        pages = 0
        while listing := self._open_listing(source):
            # The pages already read are stored before a long wait for the budget.
            if self._room <= 0 or (pages and await self._out_of_budget()):
                break
            self._take(listing, await self._page(source, listing))
            pages += 1
        self.done = not listing

    def _position(self, listing: str) -> Position:
        return self.walk.positions.get(listing, Position())

    def _open_listing(self, source: Source) -> str | None:
        listings = source.listings(self.walk.window)
        return next((each for each in listings if not self._position(each).done), None)

    async def _page(self, source: Source, listing: str) -> Page:
        """Read a page, or only its items' ids if it cannot be read whole.

        One item can spoil a page. Reads by id then find that one, and store the rest.
        """
        window, ask = self.walk.window, partial(self._ask, source, listing)
        try:
            return await self._page_size.ask(self._room, partial(ask, window))
        except (CredentialRefused, CursorRefused, Forbidden):
            raise
        except ProviderError:
            size = min(self._room, self._page_size.size)
            for fewer in (size, max(1, size // 10)):
                with without_retries(), suppress(ProviderError):
                    return await ask(replace(window, ids_only=True), fewer)
            raise

    async def _ask(self, source: Source, listing: str, window: Window, size: int) -> Page:
        position = self._position(listing)
        try:
            return await source.page(self._scope, listing, window, position, size)
        except CursorRefused:
            if position.cursor is None:
                raise
        # The list starts afresh, and may give the same cursors: offsets do.
        self._origins[listing] = position.reached
        return await source.page(self._scope, listing, window, replace(position, cursor=None), size)

    def _take(self, listing: str, page: Page) -> None:
        before = self._position(listing)
        origin = self._origins.get(listing)
        if page.more and not page.cursor:
            raise ProviderError(f"the list of {listing} says hasNextPage, but its cursor is empty")
        if page.more and (listing, origin, page.cursor) in self._cursors:
            raise ProviderError(f"the list of {listing} says hasNextPage, but its cursor repeats")
        self._cursors.add((listing, origin, page.cursor))
        position = Position(page.cursor, page.reached or before.reached, done=not page.more)
        self.walk = replace(
            self.walk,
            started_at=self.walk.started_at or page.as_of,
            positions=self.walk.positions | {listing: position},
        )
        dated = [envelope for envelope in page.items if envelope.updated_at]
        self.skipped += len(page.items) - len(dated)
        # An item that was edited between two pages can be on both: the later one counts.
        taken: list[Envelope | Gone | SetAside] = [*dated, *page.gone, *page.aside]
        fresh = {each.handle.id_or_key: each for each in taken}
        self._room -= len(fresh.keys() - self._read.keys()) + len(page.handles)
        self._read |= fresh
        self.named += page.handles
        self.notes.update(page.notes)
