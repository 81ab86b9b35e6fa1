"""Each item's encoded result is kept until the change log names that item.

A request first brings its tenant's part of the cache up to its own snapshot. An entry then holds
from the revision at which it was read to the latest that the cache has been brought to.
"""

from collections import Counter, OrderedDict
from collections.abc import Iterable, Sequence
from uuid import UUID

from model.store.board import log
from model.store.db.transaction import Transaction

MOST_BYTES = 64_000_000
MOST_SELECTIONS = 64
# An entry's key and bookkeeping are taken to need this many bytes.
_OVERHEAD = 300

# For each item, oldest entry first, this has the revision at which it was read, and its JSON.
_Entries = OrderedDict[UUID, tuple[int, bytes]]


class CardCache:
    """Eviction takes the oldest entries of the least recently used selection."""

    def __init__(self) -> None:
        # The keys are a tenant's id and a selection's digest.
        self._selections: OrderedDict[tuple[UUID, bytes], _Entries] = OrderedDict()
        self._positions: dict[UUID, log.Position] = {}
        self.bytes = 0
        # This counts how often each tenant's entries have all been dropped.
        self.clearings: Counter[UUID] = Counter()

    def position(self, tenant_id: UUID) -> log.Position | None:
        return self._positions.get(tenant_id)

    async def catch_up(self, tx: Transaction, tenant_id: UUID, since: log.Position | None) -> int:
        """Return the snapshot's revision. `since` must be a position from before it began."""
        now, changed = await log.changed_items(tx, since)
        latest = self._positions.get(tenant_id)
        if latest and latest != since and latest.revision >= now.revision:
            return now.revision
        # The position goes back when the database has been restored.
        if not (latest and since) or latest.revision < since.revision:
            changed = None
        self.clearings[tenant_id] += changed is None
        for (owner, _), entries in self._selections.items():
            if owner == tenant_id:
                self._evict(entries, list(entries) if changed is None else changed)
        self._positions[tenant_id] = now
        return now.revision

    def get(
        self, tenant_id: UUID, revision: int, selection: bytes, ids: Sequence[UUID]
    ) -> list[bytes | None]:
        entries = self._selections.get((tenant_id, selection))
        if not entries or revision > self._positions[tenant_id].revision:
            return [None] * len(ids)
        self._selections.move_to_end((tenant_id, selection))
        return [each[1] if each and each[0] <= revision else None for each in map(entries.get, ids)]

    def put(
        self, tenant_id: UUID, revision: int, selection: bytes, results: dict[UUID, bytes]
    ) -> None:
        """Ignore results from an earlier snapshot, whose items may have changed since."""
        if revision != self._positions[tenant_id].revision:
            return
        entries = self._selections.setdefault((tenant_id, selection), OrderedDict())
        for id, result in results.items():
            if id not in entries:
                entries[id] = revision, result
                self.bytes += len(result) + _OVERHEAD
        while self.bytes > MOST_BYTES or len(self._selections) > MOST_SELECTIONS:
            if least_used := next(iter(self._selections.values())):
                self._evict(least_used, [next(iter(least_used))])
            else:
                self._selections.popitem(last=False)

    def _evict(self, entries: _Entries, ids: Iterable[UUID]) -> None:
        for id in ids:
            if entry := entries.pop(id, None):
                self.bytes -= len(entry[1]) + _OVERHEAD
