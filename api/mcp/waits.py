"""Bounds how many calls wait at once, and ends their waits when the server stops."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from model.access.roles import Grant
from model.errors import Overloaded

MOST_FOR_CALLER = 32
MOST_FOR_TENANT = 500


class Waits:
    def __init__(self) -> None:
        self._running: dict[asyncio.Timeout, Grant] = {}
        self.is_stopping = False

    def __len__(self) -> int:
        return len(self._running)

    @asynccontextmanager
    async def at_most(self, seconds: float, grant: Grant) -> AsyncIterator[None]:
        """Raise `Overloaded` if too many wait, and `TimeoutError` when the wait must end."""
        self._require_room(grant)
        async with asyncio.timeout(0 if self.is_stopping else seconds) as timeout:
            self._running[timeout] = grant
            try:
                yield
            finally:
                del self._running[timeout]

    def stop(self) -> None:
        self.is_stopping = True
        for timeout in self._running:
            if not timeout.expired():
                timeout.reschedule(0)

    def _require_room(self, grant: Grant) -> None:
        in_tenant = [each for each in self._running.values() if each.tenant_id == grant.tenant_id]
        if len(in_tenant) >= MOST_FOR_TENANT or in_tenant.count(grant) >= MOST_FOR_CALLER:
            raise Overloaded(
                f"too many calls are waiting: the limit is {MOST_FOR_CALLER} for a token, and"
                f" {MOST_FOR_TENANT} for a tenant; follow many items with list_changes"
            )
