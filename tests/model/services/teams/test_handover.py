"""A re-org moves open work, and leaves finished work where it was."""

from datetime import timedelta

import pytest

from tests.model.services.teams.steps import (
    ask,
    edit,
    import_teams,
    ladder,
    left_to_recompute,
    refusal,
    start,
)

DAY, MINUTE = timedelta(days=1), timedelta(minutes=1)
# Finished three days ago, finished a minute ago, and open.
WORK = ("acme/web#1", "acme/web#2", "acme/web#3")


@pytest.fixture(autouse=True)
def work(rig, github):
    for age in (3 * DAY, MINUTE):
        github.create_issue("acme/web", assignee="dana", progress="done", at=github.now() - age)
    github.create_issue("acme/web", assignee="dana")


async def teams_of_work(rig):
    return [[each.partition(" ")[2] for each in await ladder(rig, ref)] for ref in WORK]


async def own(rig, team, **more):
    fields = "ownership { id validFrom priority }"
    owner = await edit(
        rig, "addOwnership", fields, team=team, kind="REPO", target="acme/web", **more
    )
    [row] = owner["ownership"]
    return row


@pytest.mark.parametrize("rows", ["ownership", "members"])
async def test_what_was_imported_is_handed_over_at_one_instant(rig, github, rows):
    old = github.add_team("old", members=["dana"] if rows == "members" else [])
    github.grant(old, "acme/web", "WRITE" if rows == "ownership" else None)
    await start(rig)
    [row] = (await ask(rig, "team", f"{rows} {{ id }}", id="old"))[rows]
    assert "already has" in await refusal(rig, "handOver", id=row["id"], to="old")

    assert await edit(rig, "handOver", "key", id=row["id"], to="OPS") == {"key": "OPS"}
    [[ended], [begun]] = await rig.sql(
        "SELECT coalesce(valid_to, valid_from) FROM tenure WHERE target ~ 'web|dana'"
    )
    assert ended == begun
    for policy in ("FLAG", "AUTO"):
        await edit(rig, "setTeamPolicy", team="old", policy=policy)
        await import_teams(rig)
        assert await ask(rig, "driftChanges", "field") == []
        assert await teams_of_work(rig) == [["old"], ["old"], ["OPS"]]
    stale = f"{'dana' if rows == 'members' else 'acme/web'} of Old has been handed over"
    assert stale in await refusal(rig, "handOver", id=row["id"], to="RIG")
    removal = "removeMember" if rows == "members" else "removeOwnership"
    assert stale in await refusal(rig, removal, id=row["id"])
    assert await left_to_recompute(rig) == []


async def test_a_handover_can_be_dated_back_and_handed_back(rig, github):
    await start(rig)
    await own(rig, "RIG", since=(github.now() - 5 * DAY).isoformat())
    row = await own(rig, "RIG", fromNow=True, priority=2)
    for at, cause in ((6 * DAY, "before the team got acme/web"), (-DAY, "in the future")):
        at = (github.now() - at).isoformat()
        assert cause in await refusal(rig, "handOver", id=row["id"], to="OPS", at=at)

    yesterday = (github.now() - DAY).isoformat()
    fields = "ownership { id priority }"
    [row] = (await edit(rig, "handOver", fields, id=row["id"], to="OPS", at=yesterday))["ownership"]
    assert row["priority"] == 2
    assert await teams_of_work(rig) == [["RIG"], ["OPS"], ["OPS"]]
    await edit(rig, "handOver", id=row["id"], to="RIG")
    assert await teams_of_work(rig) == [["RIG"], ["OPS"], ["RIG"]]


async def test_adding_again_keeps_the_history(rig, github):
    await start(rig)
    yesterday = (github.now() - DAY).isoformat()
    await own(rig, "RIG")
    await edit(rig, "addMember", team="WEB", identity="github:dana", name="Dana")
    row = await own(rig, "RIG", since=yesterday, priority=1)
    again = {"team": "WEB", "identity": "github:dana", "since": yesterday}
    team = await edit(rig, "addMember", "members { name validFrom }", **again)
    assert await teams_of_work(rig) == [["RIG", "WEB"]] * 3
    assert (row["validFrom"], row["priority"]) == (None, 1)
    assert team["members"] == [{"name": "Dana", "validFrom": None}]

    await edit(rig, "removeOwnership", id=row["id"])
    assert await teams_of_work(rig) == [["WEB"]] * 3
    await own(rig, "OPS", fromNow=True)
    assert await teams_of_work(rig) == [["WEB"], ["WEB"], ["OPS", "WEB"]]
    assert "not both" in await refusal(rig, "addMember", **again, fromNow=True)


async def test_a_project_is_handed_over_with_its_key(rig_for, jira):
    rig = await rig_for(jira)
    jira.create_issue("PAY", progress="done", at=jira.now() - MINUTE)
    jira.create_issue("PAY")
    await start(rig)
    project, _ = (await ask(rig, "team", "ownership { id }", id="PAY"))["ownership"]
    await edit(rig, "handOver", id=project["id"], to="APP")
    assert await ladder(rig, "PAY-1") == ["ISSUE_PROJECT PAY"]
    assert await ladder(rig, "PAY-2") == ["ISSUE_PROJECT APP"]


async def test_a_refusal_does_not_show_the_id_of_what_is_gone(rig):
    await start(rig)
    guild = (await edit(rig, "createTeam", key="guild", name="Guild"))["id"]
    await edit(rig, "deleteTeam", "", team=guild)
    row = (await own(rig, "RIG"))["id"]
    assert await refusal(rig, "handOver", id=row, to=guild) == (
        "that team does not exist; it may have been deleted"
    )
    await edit(rig, "removeOwnership", id=row)
    assert await refusal(rig, "handOver", id=row, to="OPS") == (
        "that member or ownership does not exist; it may have been handed over or removed"
    )
