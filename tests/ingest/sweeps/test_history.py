"""How far back the mirror goes, and how it comes to go further."""

from datetime import datetime, timedelta

import pytest

from fixtures.jira import JiraSimulator
from fixtures.linear import LinearSimulator
from ingest.one_pass import OnePass
from tests.ingest.steps import fail, identified

RANGE = """query($since: DateTime) { dataRange(since: $since) {
    complete finishedSince fetching scopesBehind backlogComplete fetchingBacklog
} }"""
FLOW = "query($since: DateTime) { teamFlow(since: $since) { throughput partial } }"
BACKFILL = """mutation($since: DateTime, $backlog: Boolean! = false) {
    backfill(since: $since, backlog: $backlog) { fetching fetchingBacklog }
}"""
QUARTER = timedelta(days=90)


def aged(provider, days, progress):
    at = provider.now() - timedelta(days=days)
    return provider.key_of(provider.create_issue(provider.scope_names[0], progress=progress, at=at))


def ago(rig, days):
    return (rig.simulator.now() - timedelta(days=days)).isoformat()


async def stored(rig):
    return {row[0] for row in await rig.sql("SELECT key FROM item")}


async def data_range(rig, days):
    return (await rig.query(RANGE, since=ago(rig, days)))["dataRange"]


async def test_a_quarter_of_finished_work_comes_by_itself_and_more_when_asked(rig_for, provider):
    rig = await rig_for(provider, history=QUARTER)
    keys = {days: aged(provider, days, "done") for days in (10, 60, 89, 200, 400)}
    assert await rig.sync() == {}
    assert await stored(rig) == {keys[10], keys[60], keys[89]}
    assert (await data_range(rig, 90))["complete"]
    year = await data_range(rig, 365)
    assert (year["complete"], year["fetching"], year["scopesBehind"]) == (False, False, 2)

    assert (await rig.query(BACKFILL, since=ago(rig, 366)))["backfill"]["fetching"]
    await rig.do_due_work()
    assert await stored(rig) == set(keys.values()) - {keys[400]}
    assert (await data_range(rig, 365))["complete"]


async def test_figures_say_that_they_are_partial_until_the_history_is_in(rig_for):
    rig = await rig_for(linear := LinearSimulator(), history=QUARTER, scopes={"linear": ["RIG"]})
    for days in (10, 60):
        aged(linear, days, "done")
    await rig.connector.teams.refresh()

    async def flow(days):
        return (await rig.query(FLOW, since=ago(rig, days)))["teamFlow"][0]

    assert (await data_range(rig, 7))["finishedSince"] is None
    scope_id = await identified(rig)
    await rig.worker.bulk.take_turn(scope_id)
    assert await flow(29) == {"throughput": 1, "partial": False}
    assert await flow(90) == {"throughput": 1, "partial": True}
    so_far = await data_range(rig, 90)
    assert (linear.now() - datetime.fromisoformat(so_far["finishedSince"])).days == 30
    assert so_far["fetching"]

    fail(linear, "listing")
    await rig.worker.bulk.take_turn(scope_id)
    assert not (await data_range(rig, 90))["fetching"], "nothing is on its way while it fails"
    linear.before = None
    await rig.worker.bulk.take_turn(scope_id)
    assert await flow(90) == {"throughput": 2, "partial": False}


@pytest.mark.parametrize("tracker", [LinearSimulator, JiraSimulator])
async def test_old_backlog_stays_out_until_it_is_asked_for(rig_for, tracker):
    rig = await rig_for(provider := tracker(), history=QUARTER)
    old = {aged(provider, days, "backlog") for days in (60, 400)}
    aged(provider, 400, "done")
    await rig.sync()
    assert (await stored(rig), (await data_range(rig, 7))["backlogComplete"]) == (set(), False)

    assert (await rig.query(BACKFILL, backlog=True))["backfill"]["fetchingBacklog"]
    await rig.do_due_work()
    assert set(await rig.board()) == await stored(rig) == old
    now = await data_range(rig, 7)
    assert (now["backlogComplete"], now["fetchingBacklog"]) == (True, False)


async def test_a_forges_cold_start_leaves_no_backlog_out(rig_for, github):
    rig = await rig_for(github)
    await rig.sync()
    assert (await data_range(rig, 7))["backlogComplete"]


async def test_the_command_line_backfill_counts_too(linear):
    await linear.sync()
    await OnePass(linear.worker).backfill(None)
    everything = await data_range(linear, 30_000)
    assert (everything["complete"], everything["backlogComplete"]) == (True, True)


async def test_a_mistyped_scope_does_not_make_every_figure_partial(rig_for):
    rig = await rig_for(LinearSimulator(), scopes={"linear": ["RIG", "NOPE"]})
    assert list(await rig.sync()) == ["NOPE"]
    assert (await data_range(rig, 7))["complete"]


async def test_a_backfill_of_nothing_or_of_the_future_is_refused(linear):
    said = [await linear.post(BACKFILL, since=since) for since in (None, ago(linear, -1))]
    assert [each["errors"][0]["message"] for each in said] == [
        "give `since`, or `backlog: true`",
        "`since` must not lie in the future",
    ]
