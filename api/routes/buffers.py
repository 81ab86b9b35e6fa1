"""All clients together may keep only so many bytes in this process's memory."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass(eq=False, slots=True)
class Buffer:
    """A buffer is one client's share. `evict` must make the client let go of it."""

    evict: Callable[[], object]
    size: int = 0
    progressed_at: float = 0
    evicted: bool = False

    def note_progress(self) -> None:
        self.progressed_at = time.monotonic()


class Buffers:
    """Past the limit, whoever has held the most for the longest is evicted.

    So a small or quick client gets through, however many large or stalled ones there are. A
    client's time counts from `grace_seconds` after it began or last made progress.
    """

    def __init__(self, limit: int, grace_seconds: float = 0) -> None:
        self._limit = limit
        self.grace_seconds = grace_seconds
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
            buffer.progressed_at = now
        self.total += size - buffer.size
        buffer.size = size
        (self._filled.add if size else self._filled.discard)(buffer)
        while self.total > self._limit:
            worst = max(
                self._filled,
                key=lambda each: (each.size * self._seconds_stalled(each, now), each.size),
            )
            self.release(worst)
            worst.evict()

    @property
    def active_bytes(self) -> int:
        """Count the bytes of the clients that have not stalled."""
        now = time.monotonic()
        return sum(each.size for each in self._filled if not self._seconds_stalled(each, now))

    def release(self, buffer: Buffer) -> None:
        self.total -= buffer.size
        buffer.size, buffer.evicted = 0, True
        self._filled.discard(buffer)

    def _seconds_stalled(self, buffer: Buffer, now: float) -> float:
        return max(0, now - buffer.progressed_at - self.grace_seconds)
