"""The card cache is filled ahead for lanes that are much read, so a new filter finds its cards."""

import asyncio
import contextvars
import time
from collections import Counter
from collections.abc import Callable, Hashable
from contextlib import suppress

from api import card_cache
from api.card_cache import CardCache
from api.context import Context
from api.execution.cached_cards import CardSelection, complete_page
from api.schema.pagination import ItemList
from model.access.roles import Grant
from model.board.cursors import position_of
from model.errors import DatabaseDown, Refused, SchemaChanged
from model.store.board import pages
from model.store.board.listings import Listing
from model.store.board.pages import PageRequest
from model.store.board.selection import Selection

# A lane is warmed once its pages have been put together this often with one selection.
AFTER_READS = 10
# Warming leaves the rest of the cache to what is asked for, so it never evicts anything.
SHARE_OF_CACHE = 0.9
CARDS_AT_ONCE = 100
# After each page the warmer rests for this many times as long as the page took.
REST = 3
MOST_LANES = 20
MOST_COUNTED = 1000


class CardWarmer:
    """Lanes take turns, a page at a time."""

    def __init__(self, cache: CardCache, new_context: Callable[[Grant], Context]) -> None:
        self._cache = cache
        self._new_context = new_context
        self._reads: Counter[Hashable] = Counter()
        self._turn = asyncio.Lock()
        self.tasks: set[asyncio.Task[None]] = set()

    def note_read(self, selection: CardSelection, items: ItemList) -> None:
        if not items.listing.in_lane or len(self.tasks) >= MOST_LANES:
            return
        if len(self._reads) >= MOST_COUNTED:
            self._reads.clear()
        tenant_id, states = items.context.grant.tenant_id, items.listing.states
        key = tenant_id, self._cache.clearings[tenant_id], selection.digest, *states
        self._reads[key] += 1
        if self._reads[key] == AFTER_READS:
            lane = Listing(Selection(items.kind), states, in_lane=True)
            warming = self._warm(items.context.grant, selection, lane)
            # The task must not keep the request's variables, which lead to the request itself.
            self.tasks.add(task := asyncio.create_task(warming, context=contextvars.Context()))
            task.add_done_callback(self.tasks.discard)

    async def stop(self) -> None:
        for task in self.tasks:
            task.cancel()
        await asyncio.gather(*self.tasks, return_exceptions=True)

    async def _warm(self, grant: Grant, selection: CardSelection, lane: Listing) -> None:
        """Give up at a failure: a card that is not cached is read when it is asked for."""
        request = PageRequest(lane, CARDS_AT_ONCE)
        with suppress(DatabaseDown, Refused, SchemaChanged):
            while self._cache.bytes < card_cache.MOST_BYTES * SHARE_OF_CACHE:
                async with self._turn:
                    began = time.monotonic()
                    async with self._new_context(grant) as context:
                        await context.catch_up()
                        [page] = await context.read(pages.read, [request])
                        await complete_page(selection, ItemList(context, lane, page.ids))
                    await asyncio.sleep(REST * (time.monotonic() - began))
                if not (page.more and page.cursor):
                    return
                request = PageRequest(lane, CARDS_AT_ONCE, position_of(page.cursor))
