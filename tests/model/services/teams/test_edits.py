import asyncio
from datetime import timedelta

from tests.model.services.teams.steps import (
    ask,
    edit,
    fall_back,
    import_teams,
    ladder,
    refusal,
    start,
)


async def test_merged_teams_are_one_and_stay_one(rig, linear, github):
    team = github.add_team("rigging", members=["dana"])
    github.grant(team, "acme/web")
    github.open_pull("acme/web")
    github.create_issue("acme/api", assignee="lee")
    linear.create_issue("RIG")
    await start(rig)
    await fall_back(rig, "REPO", "acme/api", "rigging")

    merged = await edit(rig, "mergeTeams", "name origins { key }", team="rigging", into="RIG")
    assert merged == {"name": "Rig", "origins": [{"key": "RIG"}, {"key": "rigging"}]}
    assert await ladder(rig) == ["REPO_OWNERSHIP RIG"]

    github.team(team).members.append("lee")
    github.team(team).name = "Riggers"
    assert sorted(await import_teams(rig)) == ["OPS", "RIG", "WEB"]
    assert await ask(rig, "team", "name", id="RIG") == {"name": "Rig"}
    assert await ladder(rig, "acme/api#1") == ["ASSIGNEE_MEMBERSHIP RIG", "MANUAL_FALLBACK RIG"]


async def test_concurrent_edits_and_imports_lose_nothing(rig, github):
    github.add_team("web", members=["dana"])
    await start(rig)
    added = [f"person{number}@example.com" for number in range(6)]
    await asyncio.gather(
        import_teams(rig),
        edit(rig, "editTeam", team="web", description="Ours"),
        edit(rig, "editTeam", team="web", name="Front end"),
        *(edit(rig, "addMember", team="web", identity=each) for each in added * 2),
    )
    await import_teams(rig)
    team = await ask(rig, "team", "name description members { identity }", id="web")
    assert (team["name"], team["description"]) == ("Front end", "Ours")
    assert [member["identity"] for member in team["members"]] == ["github:dana", *added]


async def test_removing_one_person_keeps_a_facet_that_another_shares(rig, linear, github):
    linear.add_member("OPS", "dana")
    github.open_pull("acme/web", assignee="dana")
    await start(rig)
    await edit(rig, "setAlias", "alias", alias="github:dana", canonical="dana@example.com")
    team = await edit(
        rig, "addMember", "members { id imported }", team="OPS", identity="github:dana"
    )
    by_hand, imported = sorted(team["members"], key=lambda member: member["imported"])

    await edit(rig, "removeMember", id=by_hand["id"])
    assert await ladder(rig) == ["ASSIGNEE_MEMBERSHIP OPS"]
    assert "is imported" in await refusal(rig, "removeMember", id=imported["id"])

    assert await edit(rig, "setBot", "", identity="GitHub:Dana", bot=True) == ["github:dana"]
    assert await ladder(rig) == ["UNASSIGNED"]
    await edit(rig, "setBot", "", identity="github:dana", bot=False)
    assert await ladder(rig) == ["ASSIGNEE_MEMBERSHIP OPS"]


async def test_stated_ownership_settles_a_tie_and_can_keep_its_history(rig, github):
    for slug in ("one", "two"):
        github.grant(github.add_team(slug), "acme/web")
    github.open_pull("acme/web")
    github.create_issue("acme/web", progress="done", at=github.now() - timedelta(days=2))
    await start(rig)
    assert await ask(rig, "sharedRepos", "repo shared byDefault") == [
        {"repo": "acme/web", "shared": True, "byDefault": True}
    ]

    target = "https://github.com/Acme/Web"
    team = await edit(
        rig, "addOwnership", "ownership { id }", team="RIG", kind="REPO", target=target
    )
    assert (await ladder(rig))[0] == "REPO_OWNERSHIP RIG"
    assert await ask(rig, "sharedRepos", "repo") == []

    await edit(rig, "removeOwnership", id=team["ownership"][0]["id"], keepHistory=True)
    assert await ladder(rig) == ["UNASSIGNED"]
    assert (await ladder(rig, "acme/web#2"))[0] == "REPO_OWNERSHIP RIG"

    yesterday = (github.now() - timedelta(days=1)).isoformat()
    await edit(rig, "addOwnership", team="OPS", kind="REPO", target="acme/*", since=yesterday)
    await edit(rig, "setRepoShared", "repo", repo="acme/web", shared=False)
    assert await ladder(rig) == ["REPO_OWNERSHIP one", "REPO_OWNERSHIP two", "REPO_OWNERSHIP OPS"]
    assert "REPO_OWNERSHIP OPS" not in await ladder(rig, "acme/web#2")


async def test_each_kind_of_fallback_comes_after_the_facts(rig, linear, github):
    issue = linear.create_issue("RIG", assignee="dana")
    linear.set_project(issue, linear.add_project("Checkout", []))
    github.open_pull("acme/web")
    await start(rig)
    await edit(rig, "createTeam", key="rest", name="The rest")
    await fall_back(rig, "PROJECT", " checkout ", "OPS", priority=1)
    await fall_back(rig, "MEMBER", "Dana@Example.com", "WEB")
    prefix = await fall_back(rig, "ISSUE_KEY_PREFIX", "rig-", "rest")
    assert await fall_back(rig, "ISSUE_KEY_PREFIX", "RIG", "rest") == prefix
    await fall_back(rig, "REPO", "acme/*", "rest")
    manual = [f"MANUAL_FALLBACK {team}" for team in ("OPS", "rest", "WEB")]
    assert await ladder(rig, "RIG-1") == ["NATIVE_TEAM RIG", *manual]
    assert await ladder(rig) == ["MANUAL_FALLBACK rest"]

    assert [await edit(rig, "removeFallback", "", id=prefix) for _ in range(2)] == [True, False]
    assert "MANUAL_FALLBACK rest" not in await ladder(rig, "RIG-1")
    await edit(rig, "deleteTeam", "", team="rest")
    assert await ladder(rig) == ["UNASSIGNED"]
    assert len(await ask(rig, "fallbacks", "scopeId team { key }")) == 2


async def test_a_bad_edit_is_refused_with_its_cause(rig, github):
    github.add_team("ops")
    await start(rig)
    await edit(rig, "setAlias", "alias", alias="github:a", canonical="a@example.com")
    rule = {"scopeType": "REPO", "scopeId": "acme/web", "reason": "agreed"}
    member = {"team": "RIG", "identity": "github:a"}
    revision = await ask(rig, "board", "revision")
    for field, selection, arguments, message in [
        ("addFallback", "", rule | {"team": "nobody"}, "no team has the id or key 'nobody'"),
        ("addFallback", "", rule | {"team": "RIG", "reason": " "}, "must not be empty"),
        ("addMember", "id", member | {"team": "Ops"}, "several teams have the key"),
        ("addMember", "id", member | {"since": "2999-01-01T00:00:00"}, "in the future"),
        ("addOwnership", "id", {"team": "RIG", "kind": "PROJECT", "target": "x"}, "no imported"),
        ("createTeam", "id", {"key": "rig", "name": "Again"}, "already has the key"),
        ("deleteTeam", "", {"team": "RIG"}, "a provider still has this team"),
        ("editTeam", "id", {"team": "RIG", "name": "x" * 256}, "at most 255"),
        ("mergeTeams", "id", {"team": "RIG", "into": "rig"}, "into itself"),
        ("removeOwnership", "id", {"id": "7"}, "no ownership has the id"),
        ("setAlias", "alias", {"alias": "a@example.com", "canonical": "github:a"}, "stands for"),
        ("setRepoShared", "repo", {"repo": "acme/*", "shared": True}, "is no repository"),
        ("approveDrift", "status", {}, "either `changeIds` or `all: true`"),
        ("dismissDrift", "status", {"changeIds": ["7"]}, "no change has the id"),
    ]:
        assert message in await refusal(rig, field, selection, **arguments)
    assert await ask(rig, "board", "revision") == revision
    [error] = (await rig.post('{ board(filter: {teams: ["nobody"]}) { revision } }'))["errors"]
    assert "no team has the id or key 'nobody'" in error["message"]


async def test_a_rule_that_matches_nothing_says_so(rig, linear, github):
    linear.set_project(linear.create_issue("RIG"), linear.add_project("Checkout", []))
    github.open_pull("acme/web")
    github.open_pull("acme/api")
    await start(rig)
    for scope, id in (("REPO", "acme/*"), ("REPO", "acme/wbe"), ("ISSUE_KEY_PREFIX", "rig")):
        await fall_back(rig, scope, id, "OPS")
    for kind, targets in {"REPO": "acme/w* acme/wbe a_me/*", "PROJECT_KEY": "Checkout Chk"}.items():
        for target in targets.split():
            await edit(rig, "addOwnership", team="OPS", kind=kind, target=target)

    fields = "fallbacks { scopeId matchedItems } ownership { title mirrored }"
    team = await ask(rig, "team", fields, id="OPS")
    matched = {each["scopeId"]: each["matchedItems"] for each in team["fallbacks"]}
    assert matched == {"RIG": 1, "acme/*": 2, "acme/wbe": 0}
    unmatched = {each["title"] for each in team["ownership"] if not each["mirrored"]}
    assert unmatched == {"acme/wbe", "a_me/*", "Chk"}
