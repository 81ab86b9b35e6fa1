"""The caller is the client that made this request. Its handler runs on when it leaves."""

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


def set_current(request: web.Request, has_access: Callable[[], bool]) -> None:
    _caller.set((request, has_access))


def has_left() -> bool:
    """A caller that has lost its access has left too, since it will be given no response."""
    if not (caller := _caller.get()):
        return False
    request, has_access = caller
    return request.transport is None or request.transport.is_closing() or not has_access()


async def cancel_on_leaving(work: Awaitable[T]) -> T | None:
    """Await the work. Once the caller has left, cancel it and return None."""
    try:
        async with asyncio.timeout(None) as timeout:
            with closing(_Poller(timeout)):
                return await work
    except TimeoutError:
        if timeout.expired():
            return None
        raise


class _Poller:
    """The poller makes a timeout expire once the caller has left."""

    def __init__(self, timeout: asyncio.Timeout) -> None:
        self._timeout = timeout
        self._schedule()

    def close(self) -> None:
        self._timer.cancel()

    def _schedule(self) -> None:
        self._timer = asyncio.get_running_loop().call_later(POLL_SECONDS, self._poll)

    def _poll(self) -> None:
        if has_left():
            self._timeout.reschedule(0)
        else:
            self._schedule()
