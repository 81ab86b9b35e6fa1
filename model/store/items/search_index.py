"""Writes the search index. New words wait in a list that every search scans, until a merge."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from uuid import UUID

from model.errors import DatabaseDown, Refused
from model.store.db.database import Store
from model.store.db.transaction import Transaction

# Larger merges cost less per item. At about twice this many, a writer would stop to merge.
MERGE_AFTER_ITEMS = 3000

_PUT = """
INSERT INTO item_words (item_id, words)
SELECT id, words::tsvector FROM unnest($1::uuid[], $2::text[]) AS given (id, words)
ON CONFLICT (item_id) DO UPDATE SET words = excluded.words WHERE item_words.words <> excluded.words
"""


def put(tx: Transaction, words: Mapping[UUID, Sequence[str]]) -> None:
    """Postpone the write, so that the next items' words can be worked out while it runs."""
    if words:
        tx.postpone(_PUT, list(words), [" ".join(each) for each in words.values()])


async def merge(store: Store) -> None:
    """Merge the waiting words into the index, without the tenant's lock."""
    async with store.nondurable() as tx:
        await tx.rows("SELECT merge_words()")


class SearchIndex:
    """Adds words, and merges beside the writers when they have added enough."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._unmerged = 0
        self._merging: asyncio.Task[None] | None = None

    def add(self, tx: Transaction, words: Mapping[UUID, Sequence[str]]) -> None:
        put(tx, words)
        self._unmerged += len(words)

    def merge_if_due(self) -> None:
        if self._unmerged >= MERGE_AFTER_ITEMS and (not self._merging or self._merging.done()):
            self._unmerged, self._merging = 0, asyncio.create_task(self._merge())

    async def _merge(self) -> None:
        """Ignore a failure: unmerged words are still found, and periodic upkeep merges them."""
        with suppress(DatabaseDown, Refused):
            await merge(self._store)
