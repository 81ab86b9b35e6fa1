"""Tells the server that this runner is paused, for as long as it is."""

import asyncio
import time
from collections.abc import Mapping

import structlog

from laneway.agent.client.api import WAIT_SECONDS, Client
from model.errors import Refused

log = structlog.get_logger()


class PauseNotice:
    """The server holds each call open, and so can tell a paused runner from a dead one."""

    def __init__(self, client: Client, who: Mapping[str, str]) -> None:
        self._client, self._who = client, who
        self._telling: asyncio.Task[None] | None = None

    def show(self, reason: str, until: float) -> None:
        """`until` is by the monotonic clock. It replaces an earlier notice."""
        if self._telling:
            self._telling.cancel()
        self._telling = asyncio.create_task(self._tell(reason, until))

    async def close(self) -> None:
        if self._telling:
            self._telling.cancel()
            await asyncio.wait([self._telling])

    async def _tell(self, reason: str, until: float) -> None:
        try:
            while time.monotonic() < until:
                async for attempt in self._client.retries():
                    with attempt:
                        left = max(until - time.monotonic(), 0)
                        await self._client.call(
                            "PauseRunner",
                            **self._who,
                            reason=reason,
                            seconds=left,
                            wait=WAIT_SECONDS,
                        )
        except Refused as error:
            log.warning("the server was not told of the pause", why=str(error))
