"""Whether the client that asked is still there. A handler is not cancelled when it leaves."""

from collections.abc import Callable
from contextvars import ContextVar

from aiohttp import web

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
