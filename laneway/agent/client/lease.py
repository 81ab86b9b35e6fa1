"""Renews one attempt's lease, and moves its command's deadline along with it."""

import asyncio
from typing import Any

from laneway.agent.client.api import ApiClient, LeaseStatus, PublishTarget, ServerUnreachable
from laneway.agent.process import guard
from laneway.agent.process.launcher import Deadline
from laneway.agent.process.output import Output

# The command is dead this far into a lease that was not renewed: before anyone else can claim.
SAFE_SHARE = 0.9
MAX_WAIT_SECONDS = 3.0


class LeaseLost(Exception):
    """A person took the ticket back, or the lease ran out."""


class Lease:
    def __init__(self, client: ApiClient, attempt_secret: str, status: LeaseStatus) -> None:
        self._client, self._secret, self._seconds = client, attempt_secret, status.seconds
        self._wait = min(MAX_WAIT_SECONDS, status.seconds / 6)
        self.deadline = Deadline(guard.now() + status.seconds * SAFE_SHARE)

    async def start_attempt(self, directory: str, notes: list[str]) -> None:
        async for attempt in self._client.retries():
            with attempt:
                await self._renew("Start", directory=directory, notes=notes)

    async def send_heartbeats(self, output: Output) -> None:
        """Run until the lease is lost. The server holds each call, and answers early to stop."""
        sent_tail = ""
        while True:
            changed = None if (tail := output.tail) == sent_tail else tail
            async for attempt in self._client.retries():
                # After an outage the answer must not be held: the lease may be nearly spent.
                wait = self._wait if attempt.num == 1 else 0
                with attempt:
                    usage = output.usage and output.usage.model_dump()
                    await self._renew("Heartbeat", output=changed, usage=usage, wait=wait)
            sent_tail = tail

    async def publish_target(self, remote: str) -> PublishTarget:
        asking = self._client.call_with_retries("PublishTarget", token=self._secret, remote=remote)
        return PublishTarget.model_validate(await asking)

    async def _renew(self, operation: str, **variables: Any) -> None:
        sent = guard.now()
        try:
            # A connection that has died silently must not use the lease up.
            async with asyncio.timeout(self._seconds / 2):
                answer = await self._client.call(operation, token=self._secret, **variables)
        except TimeoutError:
            raise ServerUnreachable("the server is slow to renew a lease") from None
        if not (status := LeaseStatus.model_validate(answer)).held:
            raise LeaseLost(status.reason or "the server ended the attempt")
        self.deadline.move(max(self.deadline.at, sent + status.seconds * SAFE_SHARE))
