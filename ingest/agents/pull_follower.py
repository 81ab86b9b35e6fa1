"""Reads one forge's agent pull requests, whenever the mirror has read one and at intervals."""

import asyncio
from datetime import timedelta

import structlog

from ingest.agents.forge import AgentForge
from ingest.errors import ProviderError, describe
from model.pulls.agent_pull import AgentPull
from model.services.pulls.followed_pulls import FollowedPulls

log = structlog.get_logger()

AT_ONCE = 4
# A read that takes longer is given up, so a process that dies holds a pull request no longer.
LEASE = timedelta(seconds=30)
POLL_SECONDS = 5.0
# These two are multiples of the connection's first backoff, which is a second.
_AFTER_LAG = 1
_AFTER_FAILURE = 15


class PullFollower:
    def __init__(self, pulls: FollowedPulls, forge: AgentForge, backoff: timedelta) -> None:
        self._pulls, self._forge, self._backoff = pulls, forge, backoff

    async def run(self) -> None:
        """Run until cancelled. A slow pull request holds up no other."""
        reading: set[asyncio.Task[None]] = set()
        with self._pulls.listen() as listener:
            async with asyncio.TaskGroup() as group:
                while True:
                    reading = {task for task in reading if not task.done()}
                    for pull in await self._pulls.claim(AT_ONCE - len(reading), LEASE):
                        reading.add(task := group.create_task(self._read(pull)))
                        task.add_done_callback(lambda _: listener.notify())
                    due_in = await self._pulls.next_due_in()
                    await listener.wait(min(due_in or POLL_SECONDS, POLL_SECONDS))

    async def _read(self, pull: AgentPull) -> None:
        try:
            async with asyncio.timeout(LEASE.total_seconds()):
                activity = await self._forge.activity(pull.handle)
        except (ProviderError, TimeoutError, KeyError, TypeError, ValueError) as error:
            is_slow = isinstance(error, TimeoutError)
            why = "the forge is slow or rate limited" if is_slow else describe(error)
            log.warning(
                "a pull request's feedback was not read", key=str(pull.handle.key), error=why
            )
            await self._pulls.put_back(pull, self._backoff * _AFTER_FAILURE, why)
            return
        if activity and pull.is_ahead_of(activity):
            await self._pulls.put_back(pull, self._backoff * _AFTER_LAG)
        else:
            await self._pulls.record(pull, activity, self._forge.policy)
