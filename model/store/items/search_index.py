"""Writes the search index. New words wait in a list that every search scans, until a merge."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from uuid import UUID

from model.chunks import chunks
from model.errors import DatabaseDown, Refused
from model.store.db.database import Store
from model.store.db.transaction import Transaction

# Larger merges cost less per item. At about twice this many, a writer would stop to merge.
MERGE_AFTER_ITEMS = 3000
# The next statement of a batch may have to wait for one part.
_PART = 50

_PUT = """
INSERT INTO item_words (item_id, words)
SELECT id, array_to_tsvector(string_to_array(words, ' '))
FROM unnest($1::uuid[], $2::text[]) AS given (id, words)
ON CONFLICT (item_id) DO UPDATE SET words = excluded.words WHERE item_words.words <> excluded.words
"""


def put(tx: Transaction, words: Mapping[UUID, Sequence[str]]) -> None:
    if words:
        tx.postpone(_PUT, list(words), list(map(" ".join, words.values())))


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
        """Have the words written in parts, whenever Python is busy with the rest of the batch."""
        for ids in chunks(list(words), _PART):
            tx.postpone_spare(_PUT, ids, [" ".join(words[id]) for id in ids])
        self._unmerged += len(words)

    def merge_if_due(self) -> None:
        if self._unmerged >= MERGE_AFTER_ITEMS and (not self._merging or self._merging.done()):
            self._unmerged, self._merging = 0, asyncio.create_task(self._merge())

    async def _merge(self) -> None:
        """Ignore a failure: unmerged words are still found, and periodic upkeep merges them."""
        with suppress(DatabaseDown, Refused):
            await merge(self._store)
