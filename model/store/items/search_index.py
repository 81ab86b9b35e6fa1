"""Upkeep of the search index. New words wait in a list that every search scans."""

import asyncio
from contextlib import suppress

from model.errors import DatabaseDown, Refused
from model.store.db.database import Store

# Merging more at once is cheaper for each. At about twice this, a writer would stop to do it.
MERGE_AFTER_ITEMS = 3000


async def merge(store: Store) -> None:
    """It needs no tenant's lock."""
    async with store.nondurable() as tx:
        await tx.rows("SELECT merge_words()")


class Merger:
    """Merges beside the writers, when they have added enough."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._waiting = 0
        self._merging: asyncio.Task[None] | None = None

    def added(self, items: int) -> None:
        self._waiting += items
        if self._waiting >= MERGE_AFTER_ITEMS and (not self._merging or self._merging.done()):
            self._waiting, self._merging = 0, asyncio.create_task(self._merge())

    async def _merge(self) -> None:
        """What it leaves is found all the same, and the periodic upkeep merges it."""
        with suppress(DatabaseDown, Refused):
            await merge(self._store)
