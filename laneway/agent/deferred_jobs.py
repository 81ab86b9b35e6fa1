"""Jobs that went back to the queue because their directory was busy, and are called back."""

import asyncio
from contextlib import suppress
from pathlib import Path

from laneway.agent.client.api import Client
from laneway.agent.workspace.layout import Workspace
from model.errors import Refused

# The server's own delay, which matters only if this runner is gone before the directory is free.
PARKED_SECONDS = 300
# For a woken job to take the lock, before the next one is woken only to find it taken.
TURN_SECONDS = 1


class Parking:
    def __init__(self, client: Client, workspace: Workspace) -> None:
        self._client, self._workspace = client, workspace
        self._jobs: dict[Path, list[str]] = {}
        self._watchers: set[asyncio.Task[None]] = set()

    def park(self, job: str, directory: Path) -> None:
        if directory not in self._jobs:
            self._jobs[directory] = []
            self._watchers.add(watcher := asyncio.create_task(self._watch(directory)))
            watcher.add_done_callback(self._watchers.discard)
        if job not in self._jobs[directory]:
            self._jobs[directory].append(job)

    async def close(self) -> None:
        """Hands the waiting jobs to the other runners."""
        jobs = [job for waiting in self._jobs.values() for job in waiting]
        for watcher in self._watchers:
            watcher.cancel()
        with suppress(Refused, TimeoutError):
            async with asyncio.timeout(5):
                for job in jobs:
                    await self._client.call("Wake", id=job)

    async def _watch(self, directory: Path) -> None:
        jobs = self._jobs[directory]
        try:
            while jobs:
                await self._workspace.until_free(directory)
                with suppress(Refused):
                    if await self._client.insist("Wake", id=jobs.pop(0)) and jobs:
                        await asyncio.sleep(TURN_SECONDS)
        finally:
            del self._jobs[directory]
