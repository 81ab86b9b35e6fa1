"""A shared future can outlive everyone who waited for it."""

import asyncio
from typing import Any, TypeVar

F = TypeVar("F", bound=asyncio.Future[Any])


def ignore_unawaited_error(future: F) -> F:
    """Keep asyncio from logging an error that nobody awaits. Whoever awaits it still gets it."""
    future.add_done_callback(lambda done: done.cancelled() or done.exception())
    return future
