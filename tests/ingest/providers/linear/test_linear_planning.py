from datetime import UTC, date, datetime, timedelta

import pytest

from ingest.providers.linear.translate import snapshot_from
from model.items.item import Cycle
from model.items.keys import Handle
from tests.ingest.steps import seed, sweep

START, END = datetime(2020, 3, 2, tzinfo=UTC), datetime(2120, 3, 16, tzinfo=UTC)


async def read(source, id):
    [item] = (await source.read([Handle(id)])).items
    return snapshot_from(item)


async def stored(rig, column):
    return [row[0] for row in await rig.sql(f"SELECT {column} FROM item ORDER BY repo, number")]


async def test_an_issue_has_its_parent_cycle_estimate_and_due_date(linear, source):
    parent, id = linear.create_issue("OPS", title="Secret plan"), linear.create_issue("RIG")
    linear.set_parent(id, parent)
    linear.set_cycle(id, linear.add_cycle("RIG", START, END, number=12))
    linear.set_estimate(id, 0)
    linear.set_due_date(id, date(2027, 2, 28))

    item, bare = await read(source, id), await read(source, parent)

    assert (item.type, item.parent_provider_id) == (None, bare.provider_id)
    assert item.cycle == Cycle("Cycle 12", START, END, active=None)
    assert (item.estimate, item.due_date) == (0, date(2027, 2, 28))
    assert (bare.parent_provider_id, bare.cycle, bare.estimate, bare.due_date) == (None,) * 4
    assert "Secret plan" not in str(await source.read([Handle(id)]))


@pytest.mark.parametrize(("end", "active"), [(END, False), (START + timedelta(days=14), None)])
async def test_only_a_cycle_that_was_completed_early_says_so(linear, source, end, active):
    id, cycle = linear.create_issue("RIG"), linear.add_cycle("RIG", START, end, name="Launch")
    linear.set_cycle(id, cycle)
    linear.complete_cycle(cycle)
    found = (await read(source, id)).cycle
    assert (found.name, found.active) == ("Launch", active)


async def test_a_delivery_about_a_cycle_reads_only_that_teams_issues_in_it(rig):
    linear = rig.simulator
    [ours, _], [theirs] = seed(linear, 2), seed(linear, 1, scope=1)
    linear.set_cycle(ours, cycle := linear.add_cycle("RIG", START, END))
    linear.set_cycle(theirs, linear.add_cycle("OPS", START, END))
    await rig.sync()
    times = await stored(rig, "updated_at")

    linear.rename_cycle(cycle, "Launch")
    await linear.deliver()
    assert await rig.queued() == ["RIG-1"]
    await rig.drain()
    assert await stored(rig, "cycle ->> 'name'") == ["Cycle 1", "Launch", None]

    linear.reschedule_cycle(cycle, START + timedelta(days=1), END)
    await rig.deliver()
    assert (await stored(rig, "cycle ->> 'starts_at'"))[1].startswith("2020-03-03")

    linear.complete_cycle(cycle)
    await rig.deliver()
    assert await stored(rig, "cycle ->> 'active'") == [None, "false", None]
    assert await stored(rig, "updated_at") == times


@pytest.mark.parametrize("delivered", [True, False], ids=["by delivery", "by audit"])
async def test_a_renamed_project_or_cycle_reaches_its_issues(rig, delivered):
    linear, long_ago = rig.simulator, rig.simulator.now() - timedelta(hours=1)
    [first, second] = seed(linear, 2)
    linear.set_project(first, project := linear.add_project("Leave"), long_ago)
    linear.set_cycle(second, cycle := linear.add_cycle("RIG", START, END), long_ago)
    await rig.sync()

    linear.rename_project(project, "Holidays")
    linear.rename_cycle(cycle, "Launch")
    await (rig.deliver() if delivered else rig.sync(full=True))

    names = await stored(rig, "coalesce(project ->> 'name', cycle ->> 'name')")
    assert names == ["Holidays", "Launch"]


async def test_a_blocker_is_read_from_the_blocked_side(rig):
    blocked, blocker = seed(rig.simulator, 2)
    rig.simulator.block(blocked, blocker)
    await rig.sync()
    links = await rig.sql(
        "SELECT key, relation, other_key FROM link JOIN item ON item.id = owner_id ORDER BY key"
    )
    assert tuple(links[0]) == ("RIG-1", "BLOCKED_BY", "RIG-2")


async def test_rows_from_before_these_fields_are_read_again_by_a_sweep(rig):
    [id] = seed(rig.simulator, 1)
    rig.simulator.set_estimate(id, 5, rig.simulator.now() - timedelta(hours=1))
    await rig.sync()
    await rig.sql("UPDATE item SET selection = 2, digest = 'old', estimate = NULL, history = NULL")
    await sweep(rig)
    assert await stored(rig, "(estimate, history IS NOT NULL)") == [(5, True)]
