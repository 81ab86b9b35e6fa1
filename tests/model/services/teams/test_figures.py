from datetime import timedelta

import pytest

from tests.model.services.teams.steps import ask, edit, fall_back, start

HOUR, DAY = timedelta(hours=1), timedelta(days=1)


async def behind(rig, field, **arguments):
    found = await ask(rig, field, "totalCount nodes { key }", **arguments)
    assert found["totalCount"] == len(found["nodes"])
    return sorted(node["key"] for node in found["nodes"])


async def test_coverage_counts_completed_archived_work_and_names_the_gaps(rig, linear, github):
    archived = [linear.create_issue("RIG", progress=each) for each in ("done", "cancelled")]
    linear.create_issue("RIG")
    github.open_pull("acme/web", body="Fixes RIG-3")
    github.open_pull("acme/web")
    github.open_pull("acme/api")
    github.create_issue("acme/api")
    await start(rig)
    for issue in archived:
        linear.archive(issue)
    await rig.deliver()

    fields = """total attributed byProvider { provider total attributed }
        byKind { total attributed } bySource { items } gaps { repo scopeType items }"""
    assert await ask(rig, "attributionCoverage", fields) == {
        "total": 6,
        "attributed": 3,
        "byProvider": [
            {"provider": "GITHUB", "total": 4, "attributed": 1},
            {"provider": "LINEAR", "total": 2, "attributed": 2},
        ],
        "byKind": [{"total": 3, "attributed": 2}, {"total": 3, "attributed": 1}],
        "bySource": [{"items": items} for items in (2, 0, 0, 0, 0, 1, 0, 3)],
        "gaps": [
            {"repo": "acme/api", "scopeType": "REPO", "items": 2},
            {"repo": "acme/web", "scopeType": "REPO", "items": 1},
        ],
    }
    assert await behind(rig, "coverageItems", source="NATIVE_TEAM") == ["RIG-1", "RIG-3"]
    assert await behind(rig, "coverageItems", source="UNASSIGNED", kind="ISSUE") == ["acme/api#2"]
    page = await ask(rig, "coverageItems", "pageInfo { endCursor }", first=4)
    rest = await ask(rig, "coverageItems", "nodes { key }", after=page["pageInfo"]["endCursor"])
    assert len(rest["nodes"]) == 2

    query = "{ attributionCoverage(filter: {providers: [GITHUB]}) { total attributed } }"
    assert (await rig.query(query))["attributionCoverage"] == {"total": 4, "attributed": 1}
    await fall_back(rig, "REPO", "acme/api", "OPS")
    assert (await rig.query(query))["attributionCoverage"] == {"total": 4, "attributed": 3}


async def test_exchange_counts_each_active_item_once_per_pair(rig, linear, github):
    rig_1, ops_1, ops_2 = map(linear.create_issue, ("RIG", "OPS", "OPS"))
    linear.relate(rig_1, "blocks", ops_1)
    linear.relate(rig_1, "blocks", ops_2)
    project = linear.add_project("Checkout")
    idle = linear.create_issue("RIG", at=linear.now() - 10 * DAY)
    for issue in (rig_1, ops_1, idle):
        linear.issue(issue).project = linear.workspace.projects[project]
    github.open_pull("acme/web", body="Fixes RIG-1")
    github.open_pull("acme/web", body="Fixes OPS-1")
    github.open_pull("acme/api", body="Fixes OPS-2")
    await start(rig)

    window = {"since": (linear.now() - DAY).isoformat()}
    pairs = await ask(rig, "teamExchange", "from { key } to { key } items", **window)
    counts = {(pair["from"]["key"], pair["to"]["key"]): pair["items"] for pair in pairs}
    assert counts == {("RIG", "OPS"): 2, ("OPS", "RIG"): 3}
    pair = {"from_": "RIG", "to": "OPS"}
    assert await behind(rig, "exchangeItems", **pair, **window) == ["RIG-1", "acme/web#1"]
    assert await behind(rig, "exchangeItems", **pair) == ["RIG-1", "RIG-2", "acme/web#1"]
    assert await ask(rig, "teamExchange", "items", until="2020-01-01T00:00:00") == []


async def test_flow_goes_by_the_providers_own_times(rig, linear, github):
    end = (linear.now() - 2 * DAY).replace(microsecond=0)
    for hours, progress in ((10, "done"), (20, "done"), (30, "done"), (99, "cancelled")):
        issue = linear.create_issue("RIG", at=end - 9 * DAY)
        linear.edit_issue(issue, progress="started", at=end - hours * HOUR)
        linear.edit_issue(issue, progress=progress, at=end)
    linear.create_issue("RIG", progress="done", at=end - 20 * DAY)
    for scope in ("acme/web", "acme/api"):
        github.edit_issue(github.create_issue(scope, at=end - 8 * HOUR), progress="done", at=end)
    for hours in (2, 3):
        github.open_pull("acme/web", body="Fixes #1", at=end - hours * HOUR)
    await start(rig)
    for team, repo in (("WEB", "acme/web"), ("OPS", "acme/api")):
        await edit(rig, "addOwnership", team=team, kind="REPO", target=repo)
    await edit(rig, "createTeam", key="idle", name="Idle")

    window = {"since": (end - DAY).isoformat()}
    fields = "team { key } throughput cycleTimeP50Hours cycleTimeP85Hours"
    rows = await ask(rig, "teamFlow", fields, **window)
    assert {row.pop("team")["key"]: tuple(row.values()) for row in rows} == {
        "RIG": (3, 20, pytest.approx(27)),
        "WEB": (1, 3, 3),
        "OPS": (1, 8, 8),
        "idle": (0, None, None),
    }
    assert await behind(rig, "flowItems", team="RIG", **window) == ["RIG-1", "RIG-2", "RIG-3"]
    backwards = await rig.post('{ teamFlow(since: "2999-01-01T00:00:00Z") { throughput } }')
    assert "must not lie after" in backwards["errors"][0]["message"]


async def test_exchange_leaves_out_a_team_that_was_not_active(rig, linear, github):
    long_ago = linear.now() - 10 * DAY
    linear.create_issue("OPS", at=long_ago)
    linear.create_issue("RIG")
    github.open_pull("acme/web", body="Fixes OPS-1", at=long_ago)
    github.open_pull("acme/web", body="Fixes RIG-1\nBlocked by OPS-1")
    await start(rig)

    async def pairs(days):
        since = (linear.now() - days * DAY).isoformat()
        found = await ask(rig, "teamExchange", "from { key } to { key }", since=since)
        listed = await behind(rig, "exchangeItems", from_="RIG", to="OPS", since=since)
        return sorted(f"{pair['from']['key']}>{pair['to']['key']}" for pair in found), listed

    assert await pairs(20) == (["OPS>RIG", "RIG>OPS"], ["acme/web#2"])
    assert await pairs(1) == ([], [])
