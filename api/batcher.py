"""Callers that ask for the same work at about the same time share one call of it.

Strawberry's `DataLoader` cannot hold a batch open while the other lanes are read, so with it a
board takes 22 statements or more instead of 10, and 15% to 50% more processor time.
"""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Sequence
from typing import Any

from api.futures import ignore_unawaited_error

# It takes a list of inputs, and returns each one's result.
BatchFunction = Callable[[Sequence[Any]], Awaitable[Sequence[Any]]]

# Tasks that woke together can be this many iterations of the event loop apart.
_LOOP_ITERATIONS = 4


class Batcher:
    """A batch stays open for as long as `busy` is held."""

    def __init__(self, busy: asyncio.Lock | None = None) -> None:
        self._busy = busy or asyncio.Lock()
        self._open: dict[Hashable, tuple[list[Any], asyncio.Task[Sequence[Any]]]] = {}
        self._running: set[asyncio.Task[Sequence[Any]]] = set()

    async def submit(
        self, key: Hashable, work: BatchFunction, inputs: Sequence[Any]
    ) -> Sequence[Any]:
        if key not in self._open:
            task = ignore_unawaited_error(asyncio.create_task(self._run(key, work)))
            self._open[key] = [], task
            self._running.add(task)
            task.add_done_callback(self._running.discard)
        batch, task = self._open[key]
        start = len(batch)
        batch += inputs
        return (await asyncio.shield(task))[start : start + len(inputs)]

    def cancel(self) -> None:
        for task in self._running:
            task.cancel()

    async def _run(self, key: Hashable, work: BatchFunction) -> Sequence[Any]:
        async with self._busy:
            pass
        for _ in range(_LOOP_ITERATIONS):
            await asyncio.sleep(0)
        return await work(self._open.pop(key)[0])
