"""Bounds the bytes that all clients together keep in this process's memory."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass(eq=False, slots=True)
class Buffer:
    """One client's share. `evict` must make the client let go of it."""

    evict: Callable[[], object]
    size: int = 0
    since: float = 0
    evicted: bool = False


class Buffers:
    """Past the limit, whoever has held the most for the longest is evicted.

    So a small or quick client gets through, however many large or stalled ones there are.
    """

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._filled: set[Buffer] = set()
        self.total = 0

    @contextmanager
    def open(self, evict: Callable[[], object]) -> Iterator[Buffer]:
        buffer = Buffer(evict)
        try:
            yield buffer
        finally:
            self.release(buffer)

    def resize(self, buffer: Buffer, size: int) -> None:
        if buffer.evicted or size == buffer.size:
            return
        now = time.monotonic()
        if not buffer.size:
            buffer.since = now
        self.total += size - buffer.size
        buffer.size = size
        (self._filled.add if size else self._filled.discard)(buffer)
        while self.total > self._limit:
            worst = max(self._filled, key=lambda each: (each.size * (now - each.since), each.size))
            self.release(worst)
            worst.evict()

    def filled_within(self, seconds: float) -> int:
        """The bytes of the clients that have held theirs for less than this long."""
        since = time.monotonic() - seconds
        return sum(each.size for each in self._filled if each.since > since)

    def release(self, buffer: Buffer) -> None:
        self.total -= buffer.size
        buffer.size, buffer.evicted = 0, True
        self._filled.discard(buffer)
