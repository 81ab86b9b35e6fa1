"""Waits for anything about agents to change."""

import asyncio
from contextlib import suppress

from model.errors import DatabaseDown
from model.store.agents import job_reads
from model.store.agents.jobs import JOBS_TOPIC
from model.store.db.database import Store

# Output and cards send no notification on this topic.
POLL_SECONDS = 1.0
REST_SECONDS = 0.25


async def next_after(store: Store, seen: str | None) -> str:
    """The first fingerprint that differs from `seen`. It outwaits an outage."""
    with store.listen(JOBS_TOPIC, store.tenant_id) as listener:
        await asyncio.sleep(REST_SECONDS if seen else 0)
        while True:
            with suppress(DatabaseDown):
                async with store.snapshot() as tx:
                    if (now := await job_reads.fingerprint(tx)) != seen:
                        return now
            await listener.wait(POLL_SECONDS)
