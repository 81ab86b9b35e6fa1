"""Tells the server that this runner is paused, for as long as it is."""

import asyncio
import time
from collections.abc import Mapping

import structlog

from laneway.agent.client.api import WAIT_SECONDS, ApiClient
from model.errors import Refused

log = structlog.get_logger()


class PauseNotice:
    """The server holds each call open, and so can tell a paused runner from a dead one."""

    def __init__(self, client: ApiClient, identity: Mapping[str, str]) -> None:
        self._client, self._identity = client, identity
        self._sending: asyncio.Task[None] | None = None

    def show(self, reason: str, until: float) -> None:
        """Replace any earlier notice. `until` is by the monotonic clock."""
        if self._sending:
            self._sending.cancel()
        self._sending = asyncio.create_task(self._send(reason, until))

    async def close(self) -> None:
        if self._sending:
            self._sending.cancel()
            await asyncio.wait([self._sending])

    async def _send(self, reason: str, until: float) -> None:
        notice = {**self._identity, "reason": reason, "wait": WAIT_SECONDS}
        try:
            while time.monotonic() < until:
                async for attempt in self._client.retries():
                    with attempt:
                        left = max(until - time.monotonic(), 0)
                        await self._client.call("PauseRunner", **notice, seconds=left)
        except Refused as error:
            log.warning("the server was not told of the pause", why=str(error))
