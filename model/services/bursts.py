"""Lets reads make way for a burst of deliveries: a queued key is safe, and they are not yet."""

import asyncio

PAUSE_SECONDS = 0.1
# This many deliveries in one pause are a burst. Reads could not keep up with that rate anyway.
BURST = 50
# However long a burst lasts, a batch is read after this many pauses.
MOST_PAUSES = 20


class Bursts:
    """It counts only this process's deliveries, since no others compete for its time."""

    def __init__(self) -> None:
        self._queued = 0

    def count(self, queued: int) -> None:
        self._queued += queued

    async def make_way(self) -> None:
        """Pause once, and again for as long as a burst goes on."""
        for _ in range(MOST_PAUSES):
            before = self._queued
            await asyncio.sleep(PAUSE_SECONDS)
            if self._queued - before < BURST:
                return
