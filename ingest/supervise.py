"""Keeps a background loop going, whatever stops it."""

import asyncio
from collections.abc import Awaitable, Callable

import structlog

from model.errors import DatabaseDown

log = structlog.get_logger()


async def supervise(name: str, work: Callable[[], Awaitable[None]], pause: float = 1) -> None:
    """Run `work` again `pause` seconds after each time that it ends or fails."""
    while True:
        try:
            await work()
        except* DatabaseDown:
            log.debug("waiting for the database", loop=name)
        except* Exception:
            log.exception("a background loop failed; starting it again", loop=name)
        await asyncio.sleep(pause)
