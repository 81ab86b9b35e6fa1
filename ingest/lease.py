"""Keeps a lease alive for as long as its work lasts."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from datetime import timedelta
from uuid import uuid4

from model.errors import DatabaseDown
from model.services.mirror import Mirror
from model.sync.sweep import Work


@asynccontextmanager
async def renewing(renew: Callable[[], Awaitable[object]], lease: timedelta) -> AsyncIterator[None]:
    """Keep renewing a lease. Should it lapse anyway, the upsert still drops the older read."""

    async def keep() -> None:
        while True:
            await asyncio.sleep(lease.total_seconds() / 4)
            with suppress(DatabaseDown):
                await renew()

    keeper = asyncio.create_task(keep())
    try:
        yield
    finally:
        keeper.cancel()


@asynccontextmanager
async def holding(mirror: Mirror, work: Work, lease: timedelta) -> AsyncIterator[bool]:
    """Yield whether this process has the connection's lease on that work."""
    owner, sweeps = uuid4(), mirror.sweeps
    if not await sweeps.take_lease(work, owner, lease):
        yield False
        return
    try:
        async with renewing(lambda: sweeps.take_lease(work, owner, lease), lease):
            yield True
    finally:
        with suppress(DatabaseDown):
            await sweeps.release_lease(work, owner)
