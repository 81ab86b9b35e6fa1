"""A cached response holds for as long as the change log's revision does."""

from collections import OrderedDict
from collections.abc import Hashable

MOST_BYTES = 24_000_000
# An entry's key and bookkeeping are taken to need this many bytes.
_OVERHEAD = 500


class ResponseCache:
    """The least recently used entries are evicted first."""

    def __init__(self) -> None:
        self._entries: OrderedDict[Hashable, tuple[int, bytes]] = OrderedDict()
        self._bytes = 0

    def revision_of(self, key: Hashable) -> int | None:
        return self._entries[key][0] if key in self._entries else None

    def get(self, key: Hashable, revision: int | None) -> bytes | None:
        entry = self._entries.get(key)
        if not entry or entry[0] != revision:
            return None
        self._entries.move_to_end(key)
        return entry[1]

    def put(self, key: Hashable, revision: int, response: bytes) -> None:
        if key in self._entries:
            self._evict(key)
        self._entries[key] = revision, response
        self._bytes += len(response) + _OVERHEAD
        while self._bytes > MOST_BYTES:
            self._evict(next(iter(self._entries)))

    def _evict(self, key: Hashable) -> None:
        self._bytes -= len(self._entries.pop(key)[1]) + _OVERHEAD
