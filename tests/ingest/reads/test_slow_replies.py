"""There is one time-out, for one request. No wait counts towards it."""

import asyncio
from contextlib import nullcontext

import aiohttp
import pytest

from ingest.errors import TimedOut
from ingest.one_pass import OnePass
from ingest.transport import http
from ingest.transport.http import TIMEOUT_SECONDS, HttpContext
from model.items.keys import ScopeName
from model.sync.walk import Position, Window
from tests.ingest.steps import seed
from tests.rig import settings_of
from tests.support import running


@pytest.fixture
async def pass_time(monkeypatch):
    """Moves the event loop's clock, and lets the timers that are then due go off."""
    loop = asyncio.get_running_loop()

    async def move(seconds):
        before = loop.time
        monkeypatch.setattr(loop, "time", lambda: before() + seconds)
        for _ in range(5):
            await asyncio.sleep(0)

    return move


class Gate:
    """It waits by the loop's clock, where the real one goes by the database's."""

    def __init__(self, provider, pass_time):
        self._provider, self._pass_time = provider, pass_time
        self.waited = 0

    async def admit(self):
        pass

    async def observe(self, budget):
        pass

    def awaiting_reply(self):
        return nullcontext()

    async def shut(self, seconds):
        await self._pass_time(2 * TIMEOUT_SECONDS)
        self._provider.throttle(0)
        self.waited += 1


@pytest.fixture
async def gate(provider, pass_time):
    return Gate(provider, pass_time)


@pytest.fixture
async def first_page(provider, gate):
    async with running(provider), aiohttp.ClientSession() as session:
        seed(provider, 1)
        plugin, account = settings_of(provider)
        source, window = plugin.connect(account, HttpContext(session, gate, 0.001)), Window(None)
        scope = await source.find_scope(ScopeName(provider.scope_names[0]))
        yield lambda: source.page(scope, source.listings(window)[0], window, Position(), 10)


async def test_a_reply_that_takes_eleven_seconds_is_waited_for(provider, first_page, pass_time):
    provider.before = lambda _: pass_time(11)
    assert len((await first_page()).items) == 1


async def test_a_rate_limit_may_ask_for_longer_than_the_time_out(provider, first_page, gate):
    provider.throttle(35)
    assert len((await first_page()).items) == 1
    assert gate.waited == 1


async def test_no_reply_in_time_is_said_in_words_and_not_retried(provider, first_page, pass_time):
    provider.before = lambda _: pass_time(TIMEOUT_SECONDS + 2)
    provider.calls.clear()
    with pytest.raises(TimedOut, match=r"at 127\.0\.0\.1 did not answer within 60 s"):
        await first_page()
    assert len(provider.calls) == 1


async def test_a_provider_that_hangs_fails_each_feed_in_words(linear, monkeypatch):
    [issue] = seed(linear.simulator, 1)
    await linear.sync()
    monkeypatch.setattr(http, "_TIMEOUT", aiohttp.ClientTimeout(total=0.05))
    linear.simulator.before = lambda _: asyncio.Event().wait()
    linear.simulator.edit_issue(issue, title="Edited")

    await linear.deliver()
    passes = [*await OnePass(linear.worker).backfill(None), *await OnePass(linear.worker).verify()]

    errors = [
        *(await linear.worker.context.mirror.queue.failing()).values(),
        *(each.error for each in passes),
    ]
    assert errors == ["Linear at 127.0.0.1 did not answer within 60 s"] * 5


async def test_a_reply_of_the_wrong_shape_fails_a_backfill_in_words(linear):
    async def odd(_):
        return aiohttp.web.json_response({"data": {"teams": {"nodes": [{}]}, "organization": 1}})

    linear.simulator.before = odd
    errors = [each.error for each in await OnePass(linear.worker).backfill(None)]
    assert [error.partition(":")[0] for error in errors] == ["unexpected reply"] * 2
