"""Each member and repository is reviewed by itself."""

import pytest

from tests.model.services.teams.steps import (
    ask,
    decide,
    edit,
    import_teams,
    ladder,
    pending,
    refusal,
    start,
)


@pytest.fixture
async def team(rig, github):
    """GitHub's team `web`, under FLAG, with Dana. A pull request is Lee's."""
    id = github.add_team("web", members=["dana"])
    github.open_pull("acme/web", assignee="lee")
    await start(rig)
    await edit(rig, "setTeamPolicy", team="web", policy="FLAG")
    return github.team(id)


async def test_a_dismissal_holds_while_the_providers_state_does(rig, github, team):
    team.members.append("lee")
    github.grant(team.id, "acme/web")
    await import_teams(rig)
    dismissed = await decide(rig, "dismissDrift", "+lee", "+acme/web")

    team.members.append("kim")
    github.grant(team.id, "acme/api")
    await import_teams(rig)
    assert await pending(rig) == ["+acme/api", "+kim"]
    await edit(rig, "approveDrift", "status", all=True)
    github.rename_scope("acme/web", "acme/site")
    await rig.sync(full=True)
    await import_teams(rig)
    assert await pending(rig) == []
    await edit(rig, "setTeamPolicy", team="web", policy="AUTO")
    await import_teams(rig)
    assert await ladder(rig, "acme/site#1") == ["UNASSIGNED"]

    await edit(rig, "setTeamPolicy", team="web", policy="FLAG")
    for change in (team.members.remove, team.members.append):
        change("lee")
        await import_teams(rig)
    assert await pending(rig) == ["+lee"]
    assert await ask(rig, "driftChanges", "target holds", status="DISMISSED") == [
        {"target": "github:lee", "holds": False},
        {"target": "acme/web", "holds": True},
    ]
    assert "is dismissed" in await refusal(rig, "approveDrift", "status", changeIds=dismissed[:1])
    await edit(rig, "approveDrift", "status", changeIds=dismissed[1:])
    assert await refusal(rig, "dismissDrift", "status", changeIds=dismissed[1:]) == (
        "adding acme/web to Web is approved and no longer pending, so nothing was dismissed"
    )
    assert await ladder(rig, "acme/site#1") == ["REPO_OWNERSHIP web"]


async def test_someone_who_joins_again_is_pending_again(rig, team):
    for sign, change in zip("+-+", (list.append, list.remove, list.append), strict=True):
        change(team.members, "lee")
        await import_teams(rig)
        assert await pending(rig) == [f"{sign}lee"]
        await edit(rig, "approveDrift", "status", all=True)
    assert await ladder(rig) == ["ASSIGNEE_MEMBERSHIP web"]
    assert len(await ask(rig, "driftChanges", "changeId", status="APPROVED")) == 3


async def test_an_admins_edit_is_not_the_providers_change(rig, team):
    edited = await edit(rig, "editTeam", "members { id }", team="web", name="Z", description="Ours")
    await edit(rig, "removeMember", id=edited["members"][0]["id"], keepHistory=True)
    await import_teams(rig)
    assert await ask(rig, "driftChanges", "field") == []

    team.name = "B"
    await import_teams(rig)
    changes = await ask(rig, "driftChanges", "oldValue newValue")
    assert changes == [{"oldValue": "Z", "newValue": "B"}]


async def test_the_same_policy_again_keeps_a_typed_name(rig):
    await start(rig)
    await edit(rig, "editTeam", team="RIG", name="Ours")
    assert await edit(rig, "setTeamPolicy", "name", team="RIG", policy="AUTO") == {"name": "Ours"}


async def test_a_merge_decides_nothing(rig, team):
    team.members.append("lee")
    await import_teams(rig)
    await decide(rig, "dismissDrift", "+lee")
    team.members.append("kim")
    await import_teams(rig)

    await edit(rig, "mergeTeams", team="web", into="RIG")
    team.members.append("mei")
    await import_teams(rig)
    members = (await ask(rig, "team", "members { name }", id="RIG"))["members"]
    assert [each["name"] for each in members] == ["dana", "mei"]
    assert await pending(rig) == ["+kim"]
