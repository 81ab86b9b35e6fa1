"""Every request of one credential passes its rate gate, whatever its feed or process."""

import asyncio
import math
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

# Work that has seen the gate open sends its next request without asking, unless this has passed.
FRESH_SECONDS = 1.0


@dataclass(eq=False)
class _Cache:
    """It caches the gate's state as last read, with the budget of any reply since."""

    state: GateState | None = None
    # This is the database's time, less this process's monotonic one.
    epoch: datetime = field(default_factory=datetime.now)
    unsaved: Budget | None = None
    made_at: float = field(default_factory=time.monotonic)

    @property
    def now(self) -> datetime:
        return self.epoch + timedelta(seconds=time.monotonic())

    def is_open_for(self, urgency: Urgency) -> bool:
        return self.state is not None and not seconds_to_wait(self.state, self.now, urgency)


@dataclass
class Spending:
    """`seconds` is how long the budget takes to make up for the requests sent."""

    urgency: Urgency
    seconds: float = 0
    # This is each gate's state as this work has seen it in the database since its last request.
    seen: dict["RateGate", _Cache] = field(default_factory=dict)
    # It is set only inside `RateGate.cached`.
    cache: _Cache | None = None


_spending: ContextVar[Spending | None] = ContextVar("spending", default=None)


@contextmanager
def spending(urgency: Urgency) -> Iterator[Spending]:
    """Meter the requests sent inside. Outside any, a request is `LIVE`."""
    outer = _spending.get()
    meter = Spending(urgency, seen=outer.seen if outer else {})
    previous = _spending.set(meter)
    try:
        yield meter
    finally:
        _spending.reset(previous)


class SharedGate(Protocol):
    """It stores the gate's state, which every process shares."""

    async def state(self) -> tuple[GateState, datetime]: ...
    async def observe(self, budget: Budget) -> tuple[GateState, datetime] | None: ...
    async def shut(self, seconds: float) -> bool: ...
    async def set_trouble(self, trouble: str | None) -> None: ...


class RateGate:
    """Since it sees every request, it also tells when the provider has stopped answering."""

    def __init__(self, gates: SharedGate, title: str, silence: timedelta) -> None:
        self._gates = gates
        self._title = title
        self._silence = silence.total_seconds()
        self._answered_at = time.monotonic()
        # Each request that is under way has a timeout that can abandon it, and a time of sending.
        self._in_flight: dict[asyncio.Timeout, float] = {}
        self._caches: list[_Cache] = []
        # This share of the budget was left after this process's last request.
        self.share_left = 1.0
        self._in_trouble = False
        self._shut_at = -math.inf

    @property
    def is_quiet(self) -> bool:
        """Say whether this process has had no good reply of late, and awaits no newer request."""
        awaits_reply = any(sent_at >= self._answered_at for sent_at in self._in_flight.values())
        return not awaits_reply and time.monotonic() - self._answered_at >= self._silence

    @asynccontextmanager
    async def cached(self, urgency: Urgency) -> AsyncIterator[Spending]:
        """Meter many light requests as `spending` does, without a database statement for each.

        Each reply says what is left, whoever spent the rest. So the database is asked again only
        when that calls for a wait, or this process has shut the gate.
        """
        with spending(urgency) as meter:
            meter.cache = cache = _Cache()
            self._caches.append(cache)
            try:
                yield meter
            finally:
                self._caches.remove(cache)
            await self._save(cache)

    async def wait_needed(self) -> float:
        meter = _spending.get() or Spending(Urgency.LIVE)
        if cache := meter.cache:
            if cache.is_open_for(meter.urgency):
                return 0
            await self._save(cache)
        elif self._was_just_open(meter):
            return 0
        state, now = await self._gates.state()
        self._note(meter, state, now)
        if cache:
            cache.state, cache.epoch = state, now - timedelta(seconds=time.monotonic())
        return seconds_to_wait(state, now, meter.urgency)

    async def until_open(self) -> None:
        """Wait until new work may begin, by the gate's state as it is stored now."""
        self._forget_seen()
        await self._wait()

    async def admit(self) -> None:
        await self._wait()
        self._forget_seen()

    async def observe(self, budget: Budget) -> None:
        if budget.limit <= 0:
            return
        self.share_left = budget.remaining / budget.limit
        if meter := _spending.get():
            meter.seconds += budget.cost * budget.period / budget.limit
        if meter and (cache := meter.cache) and cache.state:
            cache.state = replace(cache.state, budget=budget, observed_at=cache.now)
            cache.unsaved = budget
        elif (stored := await self._gates.observe(budget)) and meter:
            self._note(meter, *stored)

    async def shut(self, seconds: float) -> None:
        for cache in self._caches:
            cache.state = None
        was_open = await self._gates.shut(max(seconds, 0.2))
        self._shut_at = time.monotonic()
        if was_open:
            log.warning(
                "rate limit reached; reads wait", provider=self._title, seconds=round(seconds)
            )

    @asynccontextmanager
    async def awaiting_reply(self) -> AsyncIterator[None]:
        """Wrap one request. Leaving the block without an error counts as a good reply."""
        sent_at, abandoned = time.monotonic(), asyncio.timeout(None)
        alarm = asyncio.create_task(self._report_if_silent(sent_at))
        self._in_flight[abandoned] = sent_at
        try:
            async with abandoned:
                yield
        except TimeoutError:
            if abandoned.expired():
                # The alarm is due as well, and must not be cancelled before it has reported.
                await alarm
            raise Unavailable(f"{self._title} did not answer") from None
        finally:
            del self._in_flight[abandoned]
            alarm.cancel()
        self._answered_at = time.monotonic()
        if self._in_trouble:
            await self._gates.set_trouble(None)
            self._in_trouble = False

    def abandon_hung_requests(self) -> None:
        """Fail each hung request as a broken connection would, so that it is sent again.

        One that is too new to count as hung is failed once it does.
        """
        now = asyncio.get_running_loop().time()
        for abandoned, sent_at in self._in_flight.items():
            if abandoned.when() is None:
                waited = time.monotonic() - sent_at
                abandoned.reschedule(now + self._silence - waited)

    async def report(self, trouble: str) -> None:
        """Show the trouble on every page, until any process has a good reply."""
        if not self._in_trouble:
            log.warning(trouble)
        self._in_trouble = True
        await self._gates.set_trouble(trouble)

    async def report_silence(self) -> None:
        await self.report(
            f"{self._title} is not answering; check its status, and this server's network"
        )

    async def _wait(self) -> None:
        while seconds := await self.wait_needed():  # noqa: ASYNC110 - another process may move it
            await asyncio.sleep(min(seconds, 5))

    def _forget_seen(self) -> None:
        if meter := _spending.get():
            meter.seen.pop(self, None)

    def _note(self, meter: Spending, state: GateState, now: datetime) -> None:
        self._in_trouble = state.trouble is not None
        meter.seen[self] = _Cache(state, now - timedelta(seconds=time.monotonic()))

    def _was_just_open(self, meter: Spending) -> bool:
        seen, since = meter.seen.get(self), max(self._shut_at, time.monotonic() - FRESH_SECONDS)
        return seen is not None and seen.made_at > since and seen.is_open_for(meter.urgency)

    async def _save(self, cache: _Cache) -> None:
        if budget := cache.unsaved:
            cache.unsaved = None
            await self._gates.observe(budget)

    async def _report_if_silent(self, sent_at: float) -> None:
        """Report silence if no request is answered in time. One slow request proves nothing."""
        await asyncio.sleep(self._silence)
        if self._answered_at <= sent_at:
            with suppress(DatabaseDown):
                await self.report_silence()
