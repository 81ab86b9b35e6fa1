import pytest

from tests.model.services.teams.steps import ask, edit, import_teams, ladder, refusal, start


@pytest.fixture
async def team(rig, github):
    """GitHub's team `web`, under FLAG. It owns acme/web, where a pull request is Dana's."""
    id = github.add_team("web", "A", members=["dana"])
    github.grant(id, "acme/web")
    github.open_pull("acme/web", assignee="dana")
    await start(rig)
    await edit(rig, "setTeamPolicy", team="web", policy="FLAG")
    return github.team(id)


async def names(rig, status="PENDING"):
    changes = await ask(rig, "driftChanges", "oldValue newValue", status=status)
    return sorted(f"{change['oldValue']}>{change['newValue']}" for change in changes)


async def observe(rig, team, name):
    team.name = name
    await import_teams(rig)
    return await names(rig)


async def test_attribution_keeps_the_curated_value_until_it_is_approved(rig, github, team):
    team.members[:] = ["lee"]
    team.description = "New"
    github.grant(team.id, "acme/web", None)
    await import_teams(rig)
    pending = await ask(rig, "driftChanges", "changeId field added removed team { key }")
    assert [(each["field"], each["added"], each["removed"]) for each in pending] == [
        ("description", [], []),
        ("members", [], ["dana"]),
        ("members", ["lee"], []),
        ("repo_patterns", [], ["acme/web"]),
    ]
    assert await ladder(rig) == ["REPO_OWNERSHIP web", "ASSIGNEE_MEMBERSHIP web"]

    for _ in range(2):
        decided = await edit(rig, "approveDrift", "status", changeIds=[pending[1]["changeId"]])
        assert decided == [{"status": "APPROVED"}]
    assert await ladder(rig) == ["REPO_OWNERSHIP web"]
    assert await edit(rig, "approveDrift", "status", changeIds=[]) == []

    assert len(await edit(rig, "approveDrift", "status", all=True)) == 3
    assert await ladder(rig) == ["UNASSIGNED"]
    await import_teams(rig)
    assert await names(rig) == []
    assert await ask(rig, "team", "description", id="web") == {"description": "New"}


async def test_a_newer_value_supersedes_and_a_vanished_difference_resolves(rig, team):
    assert await observe(rig, team, "B") == ["A>B"]
    [first] = await ask(rig, "driftChanges", "changeId")
    assert await observe(rig, team, "C") == ["A>C"]
    assert await names(rig, "SUPERSEDED") == ["A>B"]
    stale = await refusal(rig, "approveDrift", "status", changeIds=[first["changeId"]])
    assert "the new name of A is superseded" in stale

    assert await observe(rig, team, "A") == []
    assert await names(rig, "RESOLVED") == ["A>C"]
    assert await observe(rig, team, "B") == ["A>B"]
    assert await ask(rig, "driftChanges", "changeId") == [first]


async def test_a_dismissal_holds_until_the_providers_value_changes(rig, team):
    await observe(rig, team, "B")
    assert await edit(rig, "dismissDrift", "status", all=True) == [{"status": "DISMISSED"}]
    assert await observe(rig, team, "B") == []
    assert await observe(rig, team, "C") == ["A>C"]
    assert await observe(rig, team, "B") == ["A>B"]
    assert await ask(rig, "team", "name", id="web") == {"name": "A"}

    await observe(rig, team, "C")
    await edit(rig, "approveDrift", "status", all=True)
    await edit(rig, "editTeam", team="web", name="A")
    assert await observe(rig, team, "C") == []
    assert (await names(rig, "APPROVED"), await names(rig, "DISMISSED")) == (["A>C"], ["A>B"])


async def test_an_edit_is_reviewed_at_once(rig, team):
    await observe(rig, team, "B")
    await edit(rig, "editTeam", team="web", name="Z")
    assert await names(rig) == ["Z>B"]
    await edit(rig, "editTeam", team="web", name="B")
    await edit(rig, "addMember", team="web", identity="github:guest")
    assert await names(rig) == []


async def test_manual_applies_nothing_and_auto_all(rig, team):
    await edit(rig, "setTeamPolicy", team="web", policy="MANUAL")
    team.members.clear()
    assert await observe(rig, team, "B") == []
    assert await ladder(rig) == ["REPO_OWNERSHIP web", "ASSIGNEE_MEMBERSHIP web"]

    await edit(rig, "setTeamPolicy", team="web", policy="FLAG")
    assert len(await names(rig)) == 2
    assert await edit(rig, "setTeamPolicy", "name", team="web", policy="AUTO") == {"name": "B"}
    assert await names(rig) == []
    assert await ladder(rig) == ["REPO_OWNERSHIP web"]


async def test_a_renamed_project_key_is_flagged(rig_for, jira):
    rig = await rig_for(jira)
    await start(rig)
    await edit(rig, "setTeamPolicy", team="PAY", policy="FLAG")
    jira.rename_scope("PAY", "CASH")
    await import_teams(rig)
    changes = await ask(rig, "driftChanges", "field oldValue newValue")
    assert {"field": "project_keys", "oldValue": ["PAY"], "newValue": ["CASH"]} in changes
