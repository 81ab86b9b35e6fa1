"""The board says when it may be behind, and stops saying so at the first good read."""

import asyncio
from datetime import timedelta

import pytest
from aiohttp import web

from fixtures.linear import LinearSimulator
from ingest.errors import Unavailable
from tests.ingest.steps import equals_provider, fail, problems, seed, sweep
from tests.support import eventually

HANGS = [
    "These cards may be behind: Linear is not answering; check its status, and this server's"
    " network."
]


@pytest.fixture
async def short_silence(rig_for):
    accounts = {"linear": {"import_teams": False}}
    rig = await rig_for(LinearSimulator(), accounts=accounts, silence=timedelta(seconds=0.5))
    await rig.sync()
    return rig


def hang(provider):
    """Until the event is set."""
    answering = asyncio.Event()

    async def wait(_):
        await answering.wait()

    provider.before = wait
    return answering


async def shows(rig, texts):
    assert await problems(rig) == texts
    return True


async def test_a_read_that_hangs_is_a_problem_of_each_scope_until_it_is_answered(short_silence):
    rig, answering = short_silence, hang(short_silence.simulator)
    seed(rig.simulator, 1)
    reading = asyncio.create_task(rig.deliver())

    await eventually(lambda: shows(rig, HANGS))
    scopes = (await rig.query("{ scopes { problems { severity text fix } } }"))["scopes"]
    assert [[each["text"] for each in scope["problems"]] for scope in scopes] == [HANGS] * 2
    assert "laneway doctor" in scopes[0]["problems"][0]["fix"]

    answering.set()
    await reading
    assert await problems(rig) == []


async def test_a_hang_shows_to_one_who_watches_though_nothing_is_due(short_silence):
    rig = short_silence
    rig.start()
    await eventually(lambda: rig.sql("SELECT FROM scope WHERE sweep_due_at > now()"))
    await eventually(lambda: shows(rig, []))
    hang(rig.simulator)
    await eventually(lambda: shows(rig, HANGS))

    # What hung is never answered.
    rig.simulator.before = None
    await rig.query("mutation { sweep { id } }")
    await eventually(lambda: shows(rig, []))


async def test_a_ping_finds_a_credential_that_has_expired(short_silence):
    short_silence.start()
    await eventually(lambda: shows(short_silence, []))
    short_silence.simulator.credential_expired = True

    async def names_it():
        return any("LINEAR_API_KEY" in text for text in await problems(short_silence))

    await eventually(names_it)
    await short_silence.query("mutation { sweep { id } }")
    await eventually(lambda: short_silence.sql("SELECT FROM scope WHERE last_error IS NOT NULL"))
    assert len(await problems(short_silence)) == 1, "the sweeps' error is the same problem"
    short_silence.simulator.credential_expired = False
    await eventually(lambda: shows(short_silence, []))


async def test_try_now_also_resends_a_request_that_has_only_begun_to_hang(short_silence):
    rig = short_silence

    async def try_now_and_hang(_):
        rig.simulator.before = None
        # A second press must not disturb a request that is already being given up.
        for _ in range(2):
            rig.worker.context.gate.abandon_hung_requests()
        await asyncio.Event().wait()

    rig.simulator.before = try_now_and_hang
    seed(rig.simulator, 1, at=rig.simulator.now())
    reading = asyncio.create_task(rig.deliver())
    await eventually(lambda: equals_provider(rig))
    await reading


async def test_a_hang_shows_however_often_try_now_is_pressed(short_silence):
    rig = short_silence

    async def try_now_and_hang(_):
        rig.worker.context.gate.abandon_hung_requests()
        await asyncio.Event().wait()

    rig.simulator.before = try_now_and_hang
    with pytest.raises(Unavailable):
        await rig.worker.context.source.whoami()
    assert await problems(rig) == HANGS


async def test_try_now_does_not_wait_for_a_sweep_that_hangs(short_silence):
    rig = short_silence
    hang(rig.simulator)
    rig.start()
    await eventually(lambda: shows(rig, HANGS))
    rig.simulator.before = None
    seed(rig.simulator, 1, at=rig.simulator.now())
    await rig.query("mutation { sweep { id } }")
    await eventually(lambda: equals_provider(rig))


async def test_try_now_sends_a_read_that_hangs_again(short_silence):
    rig = short_silence
    rig.start()
    await eventually(lambda: rig.sql("SELECT FROM scope WHERE sweep_due_at > now()"))

    async def hang_one_read(call):
        if call.purpose == "read":
            rig.simulator.before = None
            await asyncio.Event().wait()

    async def ask_until_it_shows():
        await rig.query('mutation { sweep(repo: "OPS") { id } }')
        return await equals_provider(rig)

    rig.simulator.before = hang_one_read
    seed(rig.simulator, 1)
    await rig.simulator.deliver()
    await eventually(ask_until_it_shows)


async def test_keys_that_grow_old_are_a_problem(linear):
    await linear.sync()
    seed(linear.simulator, 1)
    await linear.simulator.deliver()
    assert await problems(linear) == []
    aged = "now() - interval '21 seconds'"
    await linear.sql(f"UPDATE pending_read SET queued_at = {aged}, due_at = {aged}")
    assert await problems(linear) == [
        "Changes at Linear have waited over 20 s to be read, so cards lag."
    ]
    await linear.drain()
    assert await problems(linear) == []


async def test_a_sweep_that_nobody_does_is_a_problem(linear):
    await linear.sync()
    await linear.sql("UPDATE scope SET sweep_due_at = now() - interval '21 seconds'")
    assert await problems(linear) == ["A sweep of Linear is overdue, so cards may be behind."]


async def test_an_outages_error_clears_with_the_first_good_read(linear):
    await linear.sync()

    async def down(_):
        return web.Response(status=503)

    linear.simulator.before = down
    await sweep(linear)
    await linear.sql("UPDATE scope SET sweep_due_at = now() + interval '1 hour'")
    assert await problems(linear) == ["Linear answered HTTP 503"]

    linear.simulator.before = None
    seed(linear.simulator, 1)
    await linear.deliver()
    assert await problems(linear) == []
    assert len(await linear.worker.scheduler.sweep()) == 2, "the sweep that failed is due at once"


async def test_an_error_that_good_reads_do_not_cure_stays(linear):
    await linear.sync()
    fail(linear.simulator, "listing")
    for shown in ([], ["Linear answered HTTP 500"]):
        await sweep(linear)
        seed(linear.simulator, 1)
        await linear.deliver()
        assert await problems(linear) == shown


async def test_try_now_ends_the_pause_of_cold_starts_that_failed(rig_for):
    rig = await rig_for(LinearSimulator(), backoff=timedelta(minutes=1))
    seed(rig.simulator, 1)
    rig.simulator.outbox.clear()

    async def refuse(call):
        return web.Response(status=401) if call.purpose == "listing" else None

    rig.simulator.before = refuse
    rig.start()
    await eventually(lambda: rig.sql("SELECT FROM scope HAVING count(bulk_error) = 2"))
    rig.simulator.before = None
    await rig.query("mutation { sweep { id } }")
    await eventually(lambda: equals_provider(rig))
