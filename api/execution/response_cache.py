"""Answers that hold for as long as the change log's revision does."""

from collections import OrderedDict
from collections.abc import Hashable

MOST_BYTES = 24_000_000
# What an entry's key and bookkeeping are taken to weigh.
_OVERHEAD = 500


class Answers:
    """The least recently used go first."""

    def __init__(self) -> None:
        self._kept: OrderedDict[Hashable, tuple[int, bytes]] = OrderedDict()
        self._bytes = 0

    def __contains__(self, key: Hashable) -> bool:
        return key in self._kept

    def get(self, key: Hashable, revision: int | None) -> bytes | None:
        kept = self._kept.get(key)
        if not kept or kept[0] != revision:
            return None
        self._kept.move_to_end(key)
        return kept[1]

    def keep(self, key: Hashable, revision: int, answer: bytes) -> None:
        if key in self._kept:
            self._drop(key)
        self._kept[key] = revision, answer
        self._bytes += len(answer) + _OVERHEAD
        while self._bytes > MOST_BYTES:
            self._drop(next(iter(self._kept)))

    def _drop(self, key: Hashable) -> None:
        self._bytes -= len(self._kept.pop(key)[1]) + _OVERHEAD
