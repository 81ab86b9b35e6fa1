"""The rate gate: every request of one credential passes it, whatever its feed or process."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import timedelta

import structlog

from ingest.ports import Gates
from model.budget import Budget, Urgency
from model.errors import DatabaseDown
from model.rules.rate import seconds_to_wait

log = structlog.get_logger()


@dataclass
class Spending:
    """`seconds` is how long the budget takes to make up for the requests sent."""

    urgency: Urgency
    seconds: float = 0


_spending: ContextVar[Spending | None] = ContextVar("spending", default=None)


@contextmanager
def spending(urgency: Urgency) -> Iterator[Spending]:
    """Meter the requests sent inside. Outside any, a request is `LIVE`."""
    meter = Spending(urgency)
    previous = _spending.set(meter)
    try:
        yield meter
    finally:
        _spending.reset(previous)


class RateGate:
    """Since it sees every request, it also tells when the provider has stopped answering."""

    def __init__(self, gates: Gates, title: str, silence: timedelta) -> None:
        self._gates = gates
        self._title = title
        self._silence = silence.total_seconds()
        self._answered_at = time.monotonic()
        self._in_flight = 0
        # What was left of the budget after this process's last request.
        self.share_left = 1.0
        self.in_trouble = False

    @property
    def is_quiet(self) -> bool:
        """Whether this process has had no good reply of late, and waits for none."""
        return not self._in_flight and time.monotonic() - self._answered_at >= self._silence

    async def wait_needed(self) -> float:
        meter = _spending.get()
        state, now = await self._gates.state()
        self.in_trouble = state.trouble is not None
        return seconds_to_wait(state, now, meter.urgency if meter else Urgency.LIVE)

    async def admit(self) -> None:
        while seconds := await self.wait_needed():  # noqa: ASYNC110 - another process may move it
            await asyncio.sleep(min(seconds, 5))

    async def observe(self, budget: Budget) -> None:
        if budget.limit <= 0:
            return
        self.share_left = budget.remaining / budget.limit
        if meter := _spending.get():
            meter.seconds += budget.cost * budget.period / budget.limit
        await self._gates.observe(budget)

    async def shut(self, seconds: float) -> None:
        if await self._gates.shut(max(seconds, 0.2)):
            log.warning(
                "rate limit reached; reads wait", provider=self._title, seconds=round(seconds)
            )

    @asynccontextmanager
    async def awaiting_reply(self) -> AsyncIterator[None]:
        """Around one request. To leave it without an error is to have had a good reply."""
        alarm = asyncio.create_task(self._watch())
        self._in_flight += 1
        try:
            yield
        finally:
            self._in_flight -= 1
            alarm.cancel()
        self._answered_at = time.monotonic()
        if self.in_trouble:
            await self._gates.set_trouble(None)
            self.in_trouble = False

    async def report(self, trouble: str) -> None:
        """Every page shows it, until any process has a good reply."""
        if not self.in_trouble:
            log.warning(trouble)
        self.in_trouble = True
        await self._gates.set_trouble(trouble)

    async def report_silence(self) -> None:
        await self.report(f"{self._title} is not answering")

    async def _watch(self) -> None:
        await asyncio.sleep(self._silence)
        while True:
            if (left := self._answered_at + self._silence - time.monotonic()) <= 0:
                with suppress(DatabaseDown):
                    await self.report_silence()
            await asyncio.sleep(left if left > 0 else self._silence)
