"""Keeps one attempt's lease."""

import asyncio
from typing import Any

from laneway.agent.client.api import Client, Lease, Unreachable
from laneway.agent.process import guard
from laneway.agent.process.launcher import Deadline, Output

# The command is dead this far into a lease that was not renewed: before anyone else can claim.
SAFE_SHARE = 0.9
LONGEST_WAIT = 3.0


class LeaseLost(Exception):
    """A person took the ticket back, or the lease ran out."""


class Tenure:
    def __init__(self, client: Client, token: str, lease: Lease) -> None:
        self._client, self._token, self._seconds = client, token, lease.seconds
        self._wait = min(LONGEST_WAIT, lease.seconds / 6)
        self.deadline = Deadline(guard.now() + lease.seconds * SAFE_SHARE)

    async def start(self, directory: str, notes: list[str]) -> None:
        async for attempt in self._client.retries():
            with attempt:
                await self._renew("Start", directory=directory, notes=notes)

    async def keep(self, output: Output) -> None:
        """Until it is lost. The server holds each heartbeat, and answers at once to stop it."""
        shown = ""
        while True:
            tail = output.tail
            async for attempt in self._client.retries():
                # After an outage the answer must not be held: the lease may be nearly spent.
                wait = self._wait if attempt.num == 1 else 0
                with attempt:
                    await self._renew(
                        "Heartbeat", output=None if tail == shown else tail, wait=wait
                    )
            shown = tail

    async def _renew(self, operation: str, **variables: Any) -> None:
        sent = guard.now()
        try:
            # A connection that has died silently must not use the lease up.
            async with asyncio.timeout(self._seconds / 2):
                answer = await self._client.call(operation, token=self._token, **variables)
        except TimeoutError:
            raise Unreachable("the server is slow to renew a lease") from None
        if not (lease := Lease.model_validate(answer)).held:
            raise LeaseLost(lease.reason or "the server ended the attempt")
        self.deadline.move(max(self.deadline.at, sent + lease.seconds * SAFE_SHARE))
