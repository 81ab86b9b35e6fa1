"""Waits for anything about agents to change."""

import asyncio
from contextlib import suppress

from model.errors import DatabaseDown
from model.store.agents import job_reads
from model.store.agents.jobs import JOBS_TOPIC
from model.store.db.database import Store

# A change to a command's output or to a card sends no notification on this topic, so it is polled.
POLL_SECONDS = 1.0
THROTTLE_SECONDS = 0.25


async def next_fingerprint(store: Store, seen: str | None) -> str:
    """Return the first fingerprint that differs from `seen`, waiting through any outage."""
    with store.listen(JOBS_TOPIC, store.tenant_id) as listener:
        await asyncio.sleep(THROTTLE_SECONDS if seen else 0)
        while True:
            with suppress(DatabaseDown):
                async with store.snapshot() as tx:
                    if (now := await job_reads.fingerprint(tx)) != seen:
                        return now
            await listener.wait(POLL_SECONDS)
