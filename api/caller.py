"""Whether the client that asked is still there. A handler is not cancelled when it leaves."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import closing
from contextvars import ContextVar
from typing import TypeVar

from aiohttp import web

T = TypeVar("T")

POLL_SECONDS = 0.1

_caller: ContextVar[tuple[web.Request, Callable[[], bool]] | None] = ContextVar(
    "caller", default=None
)


def serving(request: web.Request, has_access: Callable[[], bool]) -> None:
    _caller.set((request, has_access))


def has_left() -> bool:
    """One that has lost its access counts as gone, since it will be given no answer."""
    if not (caller := _caller.get()):
        return False
    request, has_access = caller
    return request.transport is None or request.transport.is_closing() or not has_access()


async def unless_gone(work: Awaitable[T]) -> T | None:
    """The work is cancelled once the client has left. Then the result is None."""
    try:
        async with asyncio.timeout(None) as waiting:
            with closing(_Watch(waiting)):
                return await work
    except TimeoutError:
        if waiting.expired():
            return None
        raise


class _Watch:
    """It ends a wait once the client has left."""

    def __init__(self, waiting: asyncio.Timeout) -> None:
        self._waiting = waiting
        self._look_later()

    def close(self) -> None:
        self._timer.cancel()

    def _look_later(self) -> None:
        self._timer = asyncio.get_running_loop().call_later(POLL_SECONDS, self._look)

    def _look(self) -> None:
        if has_left():
            self._waiting.reschedule(0)
        else:
            self._look_later()
