"""Equal requests that wait together are answered by one execution."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass, field


@dataclass(slots=True)
class _Queue:
    """Executions are numbered from 1, and `outcome` is that of number `finished`."""

    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    callers: int = 0
    started: int = 0
    finished: int = 0
    outcome: bytes | Exception = b""


class Coalescer:
    """A caller shares only an execution that began after it asked, so it sees its own writes."""

    def __init__(self) -> None:
        self._queues: dict[Hashable, _Queue] = {}

    async def run(self, key: Hashable, execute: Callable[[], Awaitable[bytes]]) -> bytes:
        queue = self._queues.get(key) or self._queues.setdefault(key, _Queue())
        too_early = queue.started
        queue.callers += 1
        try:
            # If the caller that executes is cancelled, the next one starts again.
            async with queue.lock:
                if queue.finished <= too_early:
                    queue.started += 1
                    queue.outcome = await _outcome_of(execute)
                    queue.finished = queue.started
                if isinstance(queue.outcome, Exception):
                    raise queue.outcome
                return queue.outcome
        finally:
            queue.callers -= 1
            if not queue.callers:
                del self._queues[key]
                # An error's traceback refers to the queue, and the cycle would outlive them.
                queue.outcome = b""


async def _outcome_of(execute: Callable[[], Awaitable[bytes]]) -> bytes | Exception:
    try:
        return await execute()
    except Exception as error:
        return error
