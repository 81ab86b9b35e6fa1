"""The rate gate: every request of one credential passes it, whatever its feed or process."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Protocol

import structlog

from ingest.errors import Unavailable
from model.errors import DatabaseDown
from model.sync.budget import Budget, GateState, Urgency
from model.sync.rate_limit import seconds_to_wait

log = structlog.get_logger()


@dataclass(eq=False)
class _Memory:
    """The gate as it was last read, with the budget of any reply since."""

    state: GateState | None = None
    # The database's time, less this process's monotonic one.
    epoch: datetime = field(default_factory=datetime.now)
    unsaved: Budget | None = None

    @property
    def now(self) -> datetime:
        return self.epoch + timedelta(seconds=time.monotonic())


@dataclass
class Spending:
    """`seconds` is how long the budget takes to make up for the requests sent."""

    urgency: Urgency
    seconds: float = 0
    # Only inside `RateGate.from_memory`.
    memory: _Memory | None = None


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


class SharedGate(Protocol):
    """The gate's state, as every process sees it."""

    async def state(self) -> tuple[GateState, datetime]: ...
    async def observe(self, budget: Budget) -> None: ...
    async def shut(self, seconds: float) -> bool: ...
    async def set_trouble(self, trouble: str | None) -> None: ...


class RateGate:
    """Since it sees every request, it also tells when the provider has stopped answering."""

    def __init__(self, gates: SharedGate, title: str, silence: timedelta) -> None:
        self._gates = gates
        self._title = title
        self._silence = silence.total_seconds()
        self._answered_at = time.monotonic()
        # Each request that is under way: what can abandon it, and when it was sent.
        self._in_flight: dict[asyncio.Timeout, float] = {}
        self._memories: list[_Memory] = []
        # What was left of the budget after this process's last request.
        self.share_left = 1.0
        self._in_trouble = False

    @property
    def is_quiet(self) -> bool:
        """Whether this process has had no good reply of late, and awaits none that is newer."""
        is_watched = any(sent_at >= self._answered_at for sent_at in self._in_flight.values())
        return not is_watched and time.monotonic() - self._answered_at >= self._silence

    @asynccontextmanager
    async def from_memory(self, urgency: Urgency) -> AsyncIterator[Spending]:
        """As `spending`, for many light requests, which then cost no statements of their own.

        Each reply says what is left, whoever spent the rest. So the database is asked again only
        when that calls for a wait, or this process has shut the gate.
        """
        with spending(urgency) as meter:
            meter.memory = memory = _Memory()
            self._memories.append(memory)
            try:
                yield meter
            finally:
                self._memories.remove(memory)
            await self._save(memory)

    async def wait_needed(self) -> float:
        meter = _spending.get() or Spending(Urgency.LIVE)
        if memory := meter.memory:
            if memory.state and not seconds_to_wait(memory.state, memory.now, meter.urgency):
                return 0
            await self._save(memory)
        state, now = await self._gates.state()
        self._in_trouble = state.trouble is not None
        if memory:
            memory.state, memory.epoch = state, now - timedelta(seconds=time.monotonic())
        return seconds_to_wait(state, now, meter.urgency)

    async def admit(self) -> None:
        while seconds := await self.wait_needed():  # noqa: ASYNC110 - another process may move it
            await asyncio.sleep(min(seconds, 5))

    async def observe(self, budget: Budget) -> None:
        if budget.limit <= 0:
            return
        self.share_left = budget.remaining / budget.limit
        if meter := _spending.get():
            meter.seconds += budget.cost * budget.period / budget.limit
        if meter and (memory := meter.memory) and memory.state:
            memory.state = replace(memory.state, budget=budget, observed_at=memory.now)
            memory.unsaved = budget
        else:
            await self._gates.observe(budget)

    async def shut(self, seconds: float) -> None:
        for memory in self._memories:
            memory.state = None
        if await self._gates.shut(max(seconds, 0.2)):
            log.warning(
                "rate limit reached; reads wait", provider=self._title, seconds=round(seconds)
            )

    @asynccontextmanager
    async def awaiting_reply(self) -> AsyncIterator[None]:
        """Around one request. To leave it without an error is to have had a good reply."""
        sent_at, abandoned = time.monotonic(), asyncio.timeout(None)
        alarm = asyncio.create_task(self._watch(sent_at))
        self._in_flight[abandoned] = sent_at
        try:
            async with abandoned:
                yield
        except TimeoutError:
            raise Unavailable(f"{self._title} did not answer") from None
        finally:
            self._in_flight.pop(abandoned, None)
            alarm.cancel()
        self._answered_at = time.monotonic()
        if self._in_trouble:
            await self._gates.set_trouble(None)
            self._in_trouble = False

    def abandon_hung_requests(self) -> None:
        """Each fails as a broken connection does, and so is sent again."""
        for abandoned, sent_at in list(self._in_flight.items()):
            if time.monotonic() - sent_at >= self._silence:
                del self._in_flight[abandoned]
                abandoned.reschedule(0)

    async def report(self, trouble: str) -> None:
        """Every page shows it, until any process has a good reply."""
        if not self._in_trouble:
            log.warning(trouble)
        self._in_trouble = True
        await self._gates.set_trouble(trouble)

    async def report_silence(self) -> None:
        await self.report(
            f"{self._title} is not answering; check its status, and this server's network"
        )

    async def _save(self, memory: _Memory) -> None:
        if budget := memory.unsaved:
            memory.unsaved = None
            await self._gates.observe(budget)

    async def _watch(self, sent_at: float) -> None:
        """While others are answered, one slow request says nothing of the provider."""
        await asyncio.sleep(self._silence)
        if self._answered_at <= sent_at:
            with suppress(DatabaseDown):
                await self.report_silence()
