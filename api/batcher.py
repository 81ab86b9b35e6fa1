"""Those who ask for the same work at about the same time share one call of it."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Sequence
from typing import Any

from api.abandoned import may_be_abandoned

# From a list of inputs to each one's result.
Work = Callable[[Sequence[Any]], Awaitable[Sequence[Any]]]

# What woke together can be this many turns of the event loop apart.
_TURNS = 4


class Batcher:
    """It goes on gathering for as long as `busy` is held."""

    def __init__(self, busy: asyncio.Lock | None = None) -> None:
        self._busy = busy or asyncio.Lock()
        self._open: dict[Hashable, tuple[list[Any], asyncio.Task[Sequence[Any]]]] = {}
        self._running: set[asyncio.Task[Sequence[Any]]] = set()

    async def ask(self, key: Hashable, work: Work, inputs: Sequence[Any]) -> Sequence[Any]:
        if key not in self._open:
            task = may_be_abandoned(asyncio.create_task(self._run(key, work)))
            self._open[key] = [], task
            self._running.add(task)
            task.add_done_callback(self._running.discard)
        gathered, working = self._open[key]
        start = len(gathered)
        gathered += inputs
        return (await asyncio.shield(working))[start : start + len(inputs)]

    def cancel(self) -> None:
        for task in self._running:
            task.cancel()

    async def _run(self, key: Hashable, work: Work) -> Sequence[Any]:
        async with self._busy:
            pass
        for _ in range(_TURNS):
            await asyncio.sleep(0)
        return await work(self._open.pop(key)[0])
