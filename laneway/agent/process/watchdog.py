"""Decides when a running command must be stopped."""

import asyncio
import math
import time
from enum import Enum, auto
from typing import Any


class StopReason(Enum):
    TIMEOUT = auto()
    SILENCE = auto()
    REQUESTED = auto()


class Watchdog:
    """One of these watches one command."""

    def __init__(self, stall_timeout: float | None = None) -> None:
        self._stall_timeout = stall_timeout or math.inf
        self._last_output = time.monotonic()
        self._requested: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    def reset(self) -> None:
        """Note that the command has printed something."""
        self._last_output = time.monotonic()

    def request_stop(self) -> None:
        if not self._requested.done():
            self._requested.set_result(None)

    async def wait(self, ended: asyncio.Future[Any], seconds: float) -> StopReason | None:
        """Return why the command must be stopped, or None once it has ended by itself."""
        self.reset()
        deadline = time.monotonic() + seconds
        while not ended.done():
            now, stalled_at = time.monotonic(), self._last_output + self._stall_timeout
            if self._requested.done():
                return StopReason.REQUESTED
            if now >= deadline:
                return StopReason.TIMEOUT
            if now >= stalled_at:
                return StopReason.SILENCE
            await asyncio.wait(
                [ended, self._requested],
                timeout=min(deadline, stalled_at) - now,
                return_when=asyncio.FIRST_COMPLETED,
            )
        return None
