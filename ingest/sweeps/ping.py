"""Pings a quiet provider while someone is looking, since "Live" is a claim about now."""

import asyncio
import math
import time

from ingest.context import ConnectionContext
from ingest.errors import CredentialRefused, ProviderError, Unavailable
from ingest.transport.rate_gate import spending
from model.sync.budget import Urgency

# A page asks for the connections' status every five seconds.
WATCHED_FOR_SECONDS = 20


class Pinger:
    def __init__(self, context: ConnectionContext) -> None:
        self._context = context
        self._watched_at = -math.inf
        self._silence = context.policy.silence.total_seconds()

    def watch(self) -> None:
        self._watched_at = time.monotonic()

    async def run(self) -> None:
        """Ping until cancelled, but not when the budget would make the request wait."""
        gate = self._context.gate
        while True:
            await asyncio.sleep(self._silence / 30)
            if time.monotonic() - self._watched_at > WATCHED_FOR_SECONDS or not gate.is_quiet:
                continue
            with spending(Urgency.CHANGES):
                may_send = not await gate.wait_needed()
            if not (may_send and await self._ping()):
                await asyncio.sleep(self._silence)

    async def _ping(self) -> bool:
        """Ping with half the usual time limit, so that an outage shows within 30 seconds."""
        context = self._context
        try:
            async with asyncio.timeout(self._silence / 2):
                await context.source.whoami()
        except TimeoutError:
            # A request that waits at the rate gate after a rate limit does not mean silence.
            if not await context.gate.wait_needed():
                await context.gate.report_silence()
        except (CredentialRefused, Unavailable) as error:
            await context.gate.report(str(error))
        except ProviderError:
            # A credential may be allowed to read items, and not to ask who it is.
            return False
        else:
            await context.mirror.sweeps.end_outage()
            return True
        return False
