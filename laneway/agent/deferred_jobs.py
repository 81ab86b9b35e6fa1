"""Wakes the jobs that went back to the queue because their directory was busy, once it is free."""

import asyncio
from contextlib import suppress
from pathlib import Path

from laneway.agent.client.api import ApiClient
from laneway.agent.workspace.locks import Locks
from model.errors import Refused

# The server waits this long, which matters only if this runner is gone before it wakes the job.
DEFERRED_SECONDS = 300
# A woken job has this long to take the lock, or the next would be woken only to find it taken.
WAKE_INTERVAL_SECONDS = 1


class DeferredJobs:
    def __init__(self, client: ApiClient, locks: Locks) -> None:
        self._client, self._locks = client, locks
        self._jobs: dict[Path, list[str]] = {}
        self._watchers: set[asyncio.Task[None]] = set()

    def add(self, job: str, directory: Path) -> None:
        if directory not in self._jobs:
            self._jobs[directory] = []
            self._watchers.add(watcher := asyncio.create_task(self._wake_when_free(directory)))
            watcher.add_done_callback(self._watchers.discard)
        if job not in self._jobs[directory]:
            self._jobs[directory].append(job)

    async def close(self) -> None:
        """Hand the waiting jobs to the other runners."""
        jobs = [job for waiting in self._jobs.values() for job in waiting]
        for watcher in self._watchers:
            watcher.cancel()
        with suppress(Refused, TimeoutError):
            async with asyncio.timeout(5):
                for job in jobs:
                    await self._client.call("Wake", id=job)

    async def _wake_when_free(self, directory: Path) -> None:
        jobs = self._jobs[directory]
        try:
            while jobs:
                await self._locks.until_free(directory)
                with suppress(Refused):
                    if await self._client.call_with_retries("Wake", id=jobs.pop(0)) and jobs:
                        await asyncio.sleep(WAKE_INTERVAL_SECONDS)
        finally:
            del self._jobs[directory]
