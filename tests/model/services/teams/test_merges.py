"""A merged team lives on in its survivor, and teams of one name are told apart."""

from tests.model.services.teams.steps import (
    ask,
    edit,
    fall_back,
    import_teams,
    ladder,
    left_to_recompute,
    refusal,
    start,
)
from tests.subscriber import connected

KEYS = "query($team: ID!) { issues(filter: {teams: [$team]}) { nodes { key } } }"
LANES = """subscription($team: ID!, $since: String) {
  lanes(filter: {teams: [$team]}, since: $since) { reset counts { todo } changes { issue { key } } }
}"""


async def keys_of(rig, team):
    return sorted(each["key"] for each in (await rig.query(KEYS, team=team))["issues"]["nodes"])


async def test_former_ids_and_keys_lead_through_a_chain_of_merges(rig, linear, github):
    github.grant(github.add_team("rigging"), "acme/web")
    github.create_issue("acme/web", progress="done")
    linear.create_issue("RIG")
    linear.create_issue("OPS")
    ids = await start(rig)
    made = await edit(rig, "createTeam", key="guild", name="Guild")
    for team, into in (("guild", "rigging"), ("rigging", "RIG"), ("RIG", "OPS")):
        await edit(rig, "mergeTeams", team=team, into=into)
    await import_teams(rig)

    for name in (made["id"], ids["rigging"], ids["RIG"], "guild", " Rigging ", "RIG"):
        assert await ask(rig, "team", "key", id=name) == {"key": "OPS"}
        assert await keys_of(rig, name) == ["OPS-1", "RIG-1", "acme/web#1"]
        assert await ask(rig, "flowItems", "totalCount", team=name) == {"totalCount": 1}
        assert await edit(rig, "editTeam", "key", team=name, name="All") == {"key": "OPS"}
    assert await ask(rig, "team", "formerIds formerKeys", id="OPS") == {
        "formerIds": sorted([made["id"], ids["rigging"], ids["RIG"]]),
        "formerKeys": ["RIG", "guild", "rigging"],
    }
    await fall_back(rig, "REPO", "acme/api", ids["rigging"])
    assert await ask(rig, "fallbacks", "team { key }") == [{"team": {"key": "OPS"}}]
    assert "into itself" in await refusal(rig, "mergeTeams", team="OPS", into="guild")
    assert "was merged into it" in await refusal(rig, "createTeam", key="Guild", name="Again")


async def test_a_subscription_follows_its_team_into_the_survivor(rig, linear):
    for scope in ("RIG", "OPS"):
        linear.create_issue(scope)
    ids = await start(rig)
    since = (await ask(rig, "board", "revision"))["revision"]
    reset = {"reset": True, "counts": {"todo": 2}, "changes": []}
    async with connected(rig.url) as merged, connected(rig.url) as kept:
        await merged.subscribe(LANES, team=ids["RIG"], since=since)
        await kept.subscribe(LANES, team=ids["OPS"], since=since)
        await edit(rig, "editTeam", team="RIG", name="Rigging")
        assert not (await merged.next())["reset"]

        await edit(rig, "mergeTeams", team="RIG", into="OPS")
        assert await merged.next() == reset
        assert (await kept.next())["changes"] == [{"issue": {"key": "RIG-1"}}]
        async with connected(rig.url) as resumed:
            await resumed.subscribe(LANES, team="RIG", since=since)
            assert await resumed.next() == reset

        linear.create_issue("OPS")
        await rig.deliver()
        assert await merged.next() == {
            "reset": False,
            "counts": {"todo": 3},
            "changes": [{"issue": {"key": "OPS-2"}}],
        }


async def test_a_merge_doubles_nothing(rig, linear, github):
    for slug, permission in (("one", "ADMIN"), ("two", "WRITE")):
        github.grant(github.add_team(slug, members=["dana"]), "acme/web", permission)
    linear.add_member("RIG", "dana")
    github.open_pull("acme/web", assignee="dana")
    await start(rig)
    await edit(rig, "setAlias", "alias", alias="github:dana", canonical="dana@example.com")
    for priority, team in enumerate(("two", "one", "RIG")):
        await edit(rig, "addMember", team=team, identity="lee@example.com")
        await edit(rig, "addOwnership", team=team, kind="REPO", target="acme/api")
        await fall_back(rig, "REPO", "acme/*", team, priority=-priority)
    for team in ("one", "two"):
        await edit(rig, "mergeTeams", team=team, into="RIG")

    team = await ask(rig, "team", "members { id email } ownership { id title }", id="RIG")
    assert [each["email"] for each in team["members"]] == ["dana@example.com", None]
    assert [each["title"] for each in team["ownership"]] == ["acme/api", "acme/web"]
    assert await ask(rig, "fallbacks", "priority") == [{"priority": 0}]
    sources = ("REPO_OWNERSHIP", "ASSIGNEE_MEMBERSHIP", "MANUAL_FALLBACK")
    assert await ladder(rig) == [f"{source} RIG" for source in sources]

    # A row is removed with all the records behind it.
    await edit(rig, "setTeamPolicy", team="RIG", policy="FLAG")
    for field, rows in (("removeMember", "members"), ("removeOwnership", "ownership")):
        for row in team[rows]:
            left = await edit(rig, field, f"{rows} {{ id }}", id=row["id"])
        assert left == {rows: []}
    assert await ladder(rig) == ["MANUAL_FALLBACK RIG"]
    assert await left_to_recompute(rig) == []


async def test_the_survivor_of_a_team_made_by_hand_takes_its_keys_issues(rig_for, linear):
    rig = await rig_for(linear, accounts={"linear": {"import_teams": False}})
    linear.create_issue("RIG")
    await rig.sync()
    for key in ("rig", "all"):
        await edit(rig, "createTeam", key=key, name=key)
    await edit(rig, "mergeTeams", team="rig", into="all")
    assert "was merged into another" in await refusal(rig, "deleteTeam", "", team="rig")
    assert await ladder(rig, "RIG-1") == ["NATIVE_TEAM all"]


async def test_teams_of_one_name_are_told_apart_until_they_are_merged(rig, linear, github):
    github.grant(github.add_team("rigging", "Rig"), "acme/web")
    github.create_issue("acme/web")
    linear.create_issue("RIG")
    await start(rig)
    groups = await rig.query("{ groups(by: TEAM) { title } }")
    assert sorted(each["title"] for each in groups["groups"]) == ["Rig (GitHub)", "Rig (Linear)"]
    fields = "label duplicateOf { label }"
    assert await ask(rig, "team", fields, id="rigging") == {
        "label": "Rig (GitHub)",
        "duplicateOf": {"label": "Rig (Linear)"},
    }
    merged = await edit(rig, "mergeTeams", fields, team="rigging", into="RIG")
    assert merged == {"label": "Rig", "duplicateOf": None}
