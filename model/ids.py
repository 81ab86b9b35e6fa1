"""Generates ids for rows that are made in bulk."""

import secrets
import time
from collections.abc import Iterator
from itertools import count
from uuid import UUID


def ascending_ids() -> Iterator[UUID]:
    """Yield version 7 UUIDs (RFC 9562), so that an index grows at its end instead of all over."""
    milliseconds = time.time_ns() // 1_000_000
    high = milliseconds << 16 | 7 << 12 | secrets.randbits(12)
    low = 2 << 62 | secrets.randbits(61)
    return (UUID(int=each) for each in count(high << 64 | low))
