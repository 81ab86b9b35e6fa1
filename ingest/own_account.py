"""Finds out whose account a credential is, without making anyone wait long for the answer."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable

import structlog

from ingest.errors import describe
from model.items.item import Person

log = structlog.get_logger()

# Callers wait only during this first part of the first request, however many of them there are.
PATIENCE_SECONDS = 2.0
RETRY_SECONDS = 30.0
KEPT_SECONDS = 3600.0


class OwnAccount:
    def __init__(
        self,
        ask: Callable[[], Awaitable[Person | None]],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._ask = ask
        self._clock = clock
        self._account: Person | None = None
        self._asking: asyncio.Task[None] | None = None
        self._ask_at = -math.inf
        self._wait_until = math.inf

    async def get(self) -> Person | None:
        """Return the last answer. It is None for an app's credential, and until there is one."""
        if (now := self._clock()) >= self._ask_at:
            self._ask_at = math.inf
            self._wait_until = min(self._wait_until, now + PATIENCE_SECONDS)
            self._asking = asyncio.create_task(self._refresh())
        if self._asking and now < self._wait_until:
            await asyncio.wait([self._asking], timeout=self._wait_until - now)
        return self._account

    async def _refresh(self) -> None:
        try:
            self._account = await self._ask()
            self._ask_at = self._clock() + KEPT_SECONDS
        except Exception as error:
            # No page may fail for this, and the connection's status tells of an outage.
            log.info(f"the credential's own account is not known yet: {describe(error)}")
            self._ask_at = self._clock() + RETRY_SECONDS
