"""Garbage is collected by its size, as well as by its number of objects.

An operation that fails or is cancelled leaves reference cycles, which hold its request and what it
had read. Python's collector counts objects, so it would let hundreds of large ones pile up.
"""

import gc

MOST_BYTES = 32_000_000
# Smaller ones are collected by their number, before they add up to much.
_LARGE = 50_000


class GarbageCounter:
    def __init__(self) -> None:
        self._bytes = 0

    def add(self, size: int) -> None:
        """Count bytes that may be left in a cycle, and collect once they are too many."""
        if size > _LARGE:
            self._bytes += size
            if self._bytes > MOST_BYTES:
                self._bytes = 0
                gc.collect()


GARBAGE = GarbageCounter()
