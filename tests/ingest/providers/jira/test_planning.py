from datetime import UTC, date, datetime, timedelta

import pytest
from aiohttp import web

from ingest.errors import CredentialRefused, ProviderError
from ingest.pipeline.dry_run import dry_run
from model.items.item import Cycle
from model.items.keys import Handle
from tests.ingest.steps import equals_provider, seed, sweep

START, END = datetime(2026, 3, 2, tzinfo=UTC), datetime(2026, 3, 16, tzinfo=UTC)


async def stored(rig, column):
    return [row[0] for row in await rig.sql(f"SELECT {column} FROM item ORDER BY repo, number")]


def add_epic(jira, **fields):
    jira.set_type(epic := jira.create_issue("PAY", **fields), "Epic")
    return epic


@pytest.mark.parametrize("team_managed", [False, True])
async def test_an_issue_has_its_type_parent_sprint_points_and_due_date(site, team_managed):
    jira = site.jira
    jira.site.projects["PAY"].team_managed = team_managed
    epic, story, task = add_epic(jira), jira.create_issue("PAY"), jira.create_issue("PAY")
    jira.set_type(story, "Story")
    jira.set_parent(story, epic)
    jira.set_parent(task, story)
    jira.set_sprint(story, jira.add_sprint("Pay, week 10", START, END, state="active"))
    jira.set_estimate(story, 2.5)
    jira.set_due_date(story, date(2027, 2, 28))

    item, top = await site.snapshot(story), await site.snapshot(epic)

    assert (item.type, item.parent_provider_id) == ("Story", top.provider_id)
    assert item.cycle == Cycle("Pay, week 10", START, END, active=True)
    assert (item.estimate, item.due_date) == (2.5, date(2027, 2, 28))
    assert (await site.snapshot(task)).parent_provider_id == story
    assert (top.parent_provider_id, top.cycle, top.estimate, top.due_date) == (None,) * 4


@pytest.mark.parametrize("state", ["active", "future", "closed"])
async def test_the_sprint_is_the_active_or_else_the_latest(site, state):
    jira, id = site.jira, site.jira.create_issue("PAY")
    last = jira.add_sprint("M", None if state == "future" else END, state=state)
    for name in ("A", "Z"):
        jira.set_sprint(id, jira.add_sprint(name, START, END, state="closed"))
    jira.set_sprint(id, last)
    cycle = (await site.snapshot(id)).cycle
    assert (cycle.name, cycle.active) == ("M", state == "active")


async def test_a_delivery_about_a_sprint_reads_only_its_issues_in_any_project(rig):
    jira = rig.simulator
    [pay, _], [app] = seed(jira, 2), seed(jira, 1, scope=1)
    sprint = jira.add_sprint("Sprint 1")
    for id in (pay, app):
        jira.set_sprint(id, sprint)
    await rig.sync()
    times = await stored(rig, "updated_at")

    jira.rename_sprint(sprint, "Launch")
    await jira.deliver()
    assert await rig.queued() == ["APP-1", "PAY-1"]
    await rig.drain()
    assert await stored(rig, "cycle ->> 'name'") == ["Launch", "Launch", None]

    jira.reschedule_sprint(sprint, START, END)
    await rig.deliver()
    assert (await stored(rig, "cycle ->> 'ends_at'"))[0].startswith("2026-03-16")

    for change, active in ((jira.start_sprint, "true"), (jira.close_sprint, "false")):
        change(sprint)
        await rig.deliver()
        assert await stored(rig, "cycle ->> 'active'") == [active, active, None]
    assert await stored(rig, "updated_at") == times


async def test_an_audit_finds_a_sprint_that_started_unannounced(rig):
    jira = rig.simulator
    [id] = seed(jira, 1)
    jira.set_sprint(id, sprint := jira.add_sprint("Sprint 1"), jira.now() - timedelta(hours=1))
    await rig.sync()
    jira.start_sprint(sprint)
    await rig.sync(full=True)
    assert await stored(rig, "cycle ->> 'active'") == ["true"]


async def test_a_renamed_project_reaches_its_issues(rig):
    seed(rig.simulator, 1)
    await rig.sync()
    rig.simulator.describe_project("PAY", "Payroll")
    await rig.deliver()
    await rig.do_due_work()
    assert await stored(rig, "project ->> 'name'") == ["Payroll"]


@pytest.mark.parametrize("type", ["Epic", "Story"])
async def test_a_restricted_parent_or_child_leaves_no_text(rig, type):
    jira = rig.simulator
    parent, child = seed(jira, 2, title="Layoffs")
    jira.set_type(parent, type)
    jira.set_parent(id := jira.create_issue("PAY"), parent)
    jira.set_parent(child, id)
    for secret in (parent, child):
        jira.set_security(secret, "Board")
    await rig.sync()

    shown = str(await dry_run(rig.worker.context, Handle(id))) + str(
        await stored(rig, "item::text")
    )
    assert await stored(rig, "parent_provider_id") == [parent]
    assert [word for word in ("Layoffs", "PAY-1", "PAY-2") if word in shown] == []

    jira.block(id, by=child)
    assert "Layoffs" not in str(await dry_run(rig.worker.context, Handle(id)))


async def test_a_blocker_is_read_from_the_blocked_side(rig):
    blocked, blocker = seed(rig.simulator, 2)
    rig.simulator.block(blocked, blocker)
    await rig.sync()
    links = await rig.sql(
        "SELECT key, relation, other_key FROM link JOIN item ON item.id = owner_id ORDER BY key"
    )
    assert tuple(links[0]) == ("PAY-1", "BLOCKED_BY", "PAY-2")


async def test_data_centers_epics_are_looked_up_together_and_once(data_center):
    jira = data_center.simulator
    epics, children = [add_epic(jira) for _ in range(8)], seed(jira, 8)
    for child, epic in zip(children, epics, strict=True):
        jira.set_parent(child, epic)
    for expected in (2, 1):
        jira.calls.clear()
        await data_center.worker.context.source.read(list(map(Handle, children)))
        assert jira.count("read") == expected


async def test_an_epic_that_the_index_lacks_is_found_and_a_hidden_one_is_not(data_center):
    jira = data_center.simulator
    children = seed(jira, 2)
    await data_center.sync()
    jira.hold_search()
    new, hidden = add_epic(jira), add_epic(jira)
    jira.set_security(hidden, "Board")
    jira.site.hidden_levels.add("Board")
    for child, epic in zip(children, (new, hidden), strict=True):
        jira.set_parent(child, epic)
    await data_center.deliver()
    assert await stored(data_center, "parent_provider_id") == [new, None, None]


@pytest.mark.parametrize("lacks", ["software", "the field list"])
async def test_a_site_that_shows_no_custom_fields_keeps_working(rig, lacks):
    jira = rig.simulator
    jira.site.has_software, jira.api.lists_fields = lacks != "software", lacks == "software"
    [id] = seed(jira, 1)
    jira.set_estimate(id, 3)

    assert await rig.sync() == {}

    assert await equals_provider(rig)
    assert await stored(rig, "(type, estimate)") == [("Task", None)]
    reading = await rig.worker.context.source.read([Handle(id)])
    assert any("list fields" in note for note in reading.notes) is not jira.api.lists_fields
    assert [call.name for call in jira.calls].count("field") == 1


async def test_neither_an_outage_nor_a_bad_token_passes_for_a_site_without_fields(site):
    jira, id = site.jira, site.jira.create_issue("PAY")
    jira.set_estimate(id, 3)

    async def break_the_list(call):
        return web.Response(status=500) if call.name == "field" else None

    jira.before = break_the_list
    with pytest.raises(ProviderError):
        await site.snapshot(id)
    jira.before, jira.credential_expired, jira.tells_of_failed_login = None, True, False
    with pytest.raises(CredentialRefused):
        await site.snapshot(id)
    jira.credential_expired = False
    assert (await site.snapshot(id)).estimate == 3


async def test_rows_from_before_these_fields_are_read_again_by_a_sweep(rig):
    seed(rig.simulator, 1)
    await rig.sync()
    await rig.sql("UPDATE item SET selection = 2, digest = 'old', type = NULL, history = NULL")
    await sweep(rig)
    assert await stored(rig, "(type, history IS NOT NULL)") == [("Task", True)]
