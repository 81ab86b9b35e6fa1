"""A failure is held to the least that has it: an item, a scope, or the connection."""

from datetime import timedelta
from uuid import uuid4

import pytest
from aiohttp import web

from ingest.reads import queue_worker
from model.sync.run import Feed
from tests.ingest.steps import equals_provider, fail, seed
from tests.support import eventually

BACKOFF = timedelta(milliseconds=10)
SCOPES = "{ scopes { repo lastError problems { severity text } } setAside { key } }"


async def shown(rig):
    """The scopes that show an error, and the keys that are set aside."""
    data = await rig.query(SCOPES)
    failing = [
        scope["repo"]
        for scope in data["scopes"]
        if "500" in (scope["lastError"] or "")
        if [each for each in scope["problems"] if each["severity"] == "ERROR"]
    ]
    return failing, [each["key"] for each in data["setAside"]]


@pytest.fixture
def poisoned(provider):
    """While the list holds a text, any reply with that text in it is a 500."""
    poisons, serve = [], provider.serve

    async def spoiled(call, answer):
        response = await serve(call, answer)
        is_spoiled = any(each.encode() in (response.body or b"") for each in poisons)
        return web.Response(status=500) if is_spoiled else response

    provider.serve = spoiled
    return poisons


@pytest.mark.parametrize("mirrored", [True, False], ids=["mirrored", "new"])
async def test_an_outage_of_reads_costs_few_requests_and_sets_nothing_aside(
    rig_for, provider, mirrored, monkeypatch
):
    # A pause doubles only soon after the last, and "soon" must outlast any stall of the machine.
    # It grows with the longest pause, so the test applies that limit itself.
    first, longest = queue_worker.PAUSES
    monkeypatch.setattr(queue_worker, "PAUSES", (first, 10_000))
    rig = await rig_for(provider, backoff=BACKOFF)
    await rig.sync()
    issues = seed(provider, 100 if provider.reads_in_bulk else 30)
    if mirrored:
        await rig.deliver()
        for issue in issues:
            provider.edit_issue(issue, title="Edited")
    await provider.deliver()
    provider.calls.clear()
    fail(provider, "read")

    # With the real backoff of a second, this is the first minute.
    paused = 0
    while paused < 60 * BACKOFF.total_seconds():
        await rig.sql("UPDATE pending_read SET attempts = 0")
        await rig.drain()
        [[pause]] = await rig.sql("SELECT pause_seconds FROM rate_gate")
        paused += min(pause, longest * BACKOFF.total_seconds())

    assert len(provider.calls) < 50
    assert await shown(rig) == ([provider.scope_names[0]], [])
    assert len(await rig.queued()) == len(issues)
    provider.before = None
    rig.start()
    await eventually(lambda: equals_provider(rig))

    async def clear():
        return await shown(rig) == ([], [])

    await eventually(clear)


async def test_the_pause_doubles_and_new_deliveries_do_not_cut_it_short(linear, monkeypatch):
    # The pauses outlast any stall of the machine, so the test ends each one itself.
    monkeypatch.setattr(
        queue_worker, "PAUSES", [10_000 * backoffs for backoffs in queue_worker.PAUSES]
    )
    await linear.sync()
    fail(linear.simulator, "read")
    pauses = []
    for _ in range(5):
        seed(linear.simulator, 1)
        assert set(await linear.simulator.deliver()) == {200}
        if pauses:
            claims, _ = await linear.worker.context.mirror.queue.claim(
                uuid4(), Feed.WEBHOOK, most=10, lease=timedelta(minutes=1)
            )
            assert claims == []
            await linear.sql("UPDATE rate_gate SET reads_paused_until = now()")
        await linear.drain()
        pauses.append((await linear.sql("SELECT pause_seconds FROM rate_gate"))[0][0])
    assert pauses == [400, 800, 1600, 3000, 3000]


async def test_a_sweep_that_ends_well_does_not_hide_an_outage_of_reads(linear):
    await linear.sync()
    seed(linear.simulator, 2)
    fail(linear.simulator, "read")
    await linear.deliver()
    assert await linear.sync() == {}
    assert await shown(linear) == (["RIG"], [])


async def test_an_outage_of_listings_costs_few_requests(rig):
    fail(rig.simulator, "listing")
    assert len(await rig.sync()) == 2
    assert rig.simulator.count("listing") == 2 * 5


async def test_an_item_that_spoils_every_read_is_set_aside_alone(poisoned, rig):
    await rig.sync()
    issues = seed(rig.simulator, 5)
    poisoned.append("Issue 3")
    await rig.deliver()
    assert len(await rig.board()) == 4
    assert await shown(rig) == ([], [rig.simulator.key_of(issues[3])])


@pytest.mark.parametrize("provider", ["github", "jira"], indirect=True)
@pytest.mark.parametrize("bad", range(3))
async def test_a_bad_item_is_no_outage_where_nothing_is_mirrored_yet(poisoned, rig, bad):
    await rig.sync()
    issues = seed(rig.simulator, 3)
    poisoned.append(f"Issue {bad}")
    await rig.deliver()
    assert len(await rig.board()) == 2
    assert await shown(rig) == ([], [rig.simulator.key_of(issues[bad])])


@pytest.mark.parametrize(
    "provider", ["linear", "github", "jira", "jira-data-center"], indirect=True
)
async def test_an_item_that_spoils_its_page_stops_no_sweep(poisoned, rig):
    issues = seed(rig.simulator, 5)
    poisoned.append("Issue 3")
    assert await rig.sync() == {}
    assert len(await rig.board()) == 4
    assert await shown(rig) == ([], [rig.simulator.key_of(issues[3])])


async def test_an_outage_of_one_scope_pauses_no_other_and_sets_nothing_aside(poisoned, rig):
    provider = rig.simulator
    down, well = seed(provider, 6), seed(provider, 2, scope=1)
    await rig.sync()
    poisoned.append("Broken")
    for issues, title in ((down, "Broken"), (well[:1], "Edited")):
        for issue in issues:
            provider.edit_issue(issue, title=title)

    await rig.deliver()

    assert (await rig.issue(provider.key_of(well[0])))["title"] == "Edited"
    assert await shown(rig) == ([provider.scope_names[0]], [])
