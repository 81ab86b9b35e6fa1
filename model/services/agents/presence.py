"""Counts a runner as present while one of its calls waits on an open connection.

A live runner always has such a call: a claim, a heartbeat or a pause. The process that holds it
keeps extending a short period in the database. That period bridges the gap between two calls, and
runs out by itself whether it is the runner or the server that dies.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from model.agents.job import RunnerPause
from model.errors import DatabaseDown
from model.store.agents import runners
from model.store.db.database import Store

PERIOD = timedelta(seconds=5)
EXTEND_SECONDS = 1.5


@dataclass(frozen=True)
class RunnerCall:
    """`has_left` says whether the runner has closed the connection of this call."""

    store: Store
    has_left: Callable[[], bool]

    @asynccontextmanager
    async def claiming(self, agent: str, runner: str) -> AsyncIterator[None]:
        """Count the runner as present. A new claim ends its pause; one already waiting does not."""
        await runners.put(self.store, agent, runner, PERIOD)
        async with self._extending(partial(runners.extend, self.store, agent, runner, PERIOD)):
            yield

    @asynccontextmanager
    async def working(self, secret: str, lease: timedelta, wait: float) -> AsyncIterator[None]:
        """Count the runner as present, for the whole lease if its heartbeats hold no connection."""
        extend = partial(runners.extend_for_attempt, self.store, secret, PERIOD if wait else lease)
        await extend()
        async with self._extending(extend):
            yield

    async def pause(self, agent: str, runner: str, pause: RunnerPause, wait: float) -> None:
        """Show the runner as paused, and hold its call for `wait` seconds."""
        put = partial(runners.put, self.store, agent, runner, PERIOD, pause)
        await put()
        async with self._extending(put) as connected:
            await asyncio.wait([connected], timeout=wait)

    @asynccontextmanager
    async def _extending(
        self, extend: Callable[[], Awaitable[None]]
    ) -> AsyncIterator[asyncio.Task[None]]:
        """Yield a task that ends once the runner has left."""
        answered = asyncio.Event()

        async def while_connected() -> None:
            while True:
                with suppress(TimeoutError):
                    await asyncio.wait_for(answered.wait(), EXTEND_SECONDS)
                if answered.is_set() or self.has_left():
                    return
                with suppress(DatabaseDown):
                    await extend()

        task = asyncio.create_task(while_connected())
        try:
            yield task
        finally:
            # It is not cancelled: a statement that is cut short costs the pool its connection.
            answered.set()
            await task
