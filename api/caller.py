"""Whether the client that asked is still there. A handler is not cancelled when it leaves."""

import asyncio
from collections.abc import Awaitable, Callable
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
    loop = asyncio.get_running_loop()
    timer: asyncio.TimerHandle

    def look() -> None:
        nonlocal timer
        if has_left():
            waiting.reschedule(0)
        else:
            timer = loop.call_later(POLL_SECONDS, look)

    timer = loop.call_later(POLL_SECONDS, look)
    try:
        async with asyncio.timeout(None) as waiting:
            return await work
    except TimeoutError:
        if waiting.expired():
            return None
        raise
    finally:
        timer.cancel()
