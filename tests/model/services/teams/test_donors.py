"""Pull requests borrow the team of the issue that they link to, and keep following it."""

import pytest

from tests.model.services.teams.steps import (
    PULL,
    ask,
    edit,
    fall_back,
    item,
    ladder,
    left_to_recompute,
    start,
)
from tests.subscriber import connected


@pytest.mark.parametrize("owners", [(), ("web", "api")], ids=["unowned", "shared"])
async def test_a_pull_request_follows_the_linear_issue_that_it_closes(rig, linear, github, owners):
    for slug in owners:
        github.grant(github.add_team(slug), "acme/web")
    issue = linear.create_issue("RIG")
    pull = github.open_pull("acme/web", body="Fixes RIG-1")
    await start(rig)

    found = await item(rig, PULL, "attributions { source confidence evidence summary }")
    assert found["attributions"] == [
        {
            "source": "LINKED_ISSUE",
            "confidence": "MEDIUM",
            "summary": "It closes RIG-1.",
            "evidence": {
                "dependency_type": "CLOSES",
                "donor_work_item_id": (await rig.issue("RIG-1"))["id"],
                "donor_key": "RIG-1",
                "donor_provider": "LINEAR",
            },
        }
    ]
    assert await ladder(rig) == ["LINKED_ISSUE RIG"]

    linear.move_issue(issue, "OPS")
    await rig.deliver()
    assert await ladder(rig) == ["LINKED_ISSUE OPS"]
    findings = await ask(rig, "explain", "topic text", ref=PULL)
    assert {"topic": "team", "text": "Its team is Ops. It closes OPS-1."} in findings

    for body, expected in [
        ("Blocked by OPS-1", "UNASSIGNED"),
        ("Part of OPS-1", "LINKED_ISSUE OPS"),
        ("See OPS-1", "UNASSIGNED"),
    ]:
        github.edit_pull(pull, body=body)
        await rig.deliver()
        assert await ladder(rig) == [expected]


async def test_a_merge_request_follows_the_jira_issue_that_it_closes(rig_for, jira, gitlab):
    rig, ref = await rig_for(jira, gitlab), "orbit/site!1"
    issue = jira.create_issue("PAY")
    request = gitlab.open_pull("orbit/site", body="Closes PAY-1")
    await start(rig)
    assert await ladder(rig, ref) == ["PROJECT_OWNERSHIP orbit", "LINKED_ISSUE PAY"]

    await edit(rig, "setRepoShared", "repo", repo=" Orbit/Site ", shared=True)
    assert await ladder(rig, ref) == ["LINKED_ISSUE PAY"]

    jira.move_issue(issue, "APP")
    await rig.deliver()
    assert await ladder(rig, ref) == ["LINKED_ISSUE APP"]

    gitlab.edit_pull(request, body="Blocked by APP-1")
    await rig.deliver()
    assert await ladder(rig, ref) == ["UNASSIGNED"]


async def test_a_donor_lends_from_when_it_arrives_until_it_goes(rig, linear, github):
    github.open_pull("acme/web", body="Fixes RIG-1")
    await start(rig)
    await fall_back(rig, "ISSUE_KEY_PREFIX", "RIG", "RIG")
    assert await ladder(rig) == ["UNASSIGNED"]

    issue = linear.create_issue("RIG")
    await rig.deliver()
    assert await ladder(rig) == ["LINKED_ISSUE RIG"]

    linear.archive(issue)
    await rig.deliver()
    assert await ladder(rig) == ["LINKED_ISSUE RIG"]

    linear.delete_issue(issue)
    await rig.deliver()
    assert await ladder(rig) == ["UNASSIGNED"]


async def test_neither_a_borrowed_nor_a_manual_team_is_passed_on(rig, linear, github):
    linear.create_issue("RIG")
    github.open_pull("acme/api", body="Fixes RIG-1")
    github.create_issue("acme/api")
    github.open_pull("acme/web", body="Relates to acme/api#1, and fixes acme/api#2")
    await start(rig)
    await fall_back(rig, "REPO", "acme/api", "OPS")
    assert await ladder(rig, "acme/api#1") == ["LINKED_ISSUE RIG", "MANUAL_FALLBACK OPS"]
    assert await ladder(rig, "acme/api#2") == ["MANUAL_FALLBACK OPS"]
    assert await ladder(rig) == ["UNASSIGNED"]

    await edit(rig, "addOwnership", team="OPS", kind="REPO", target="acme/api")
    assert await ladder(rig) == ["LINKED_ISSUE OPS", "LINKED_ISSUE OPS"]
    assert await left_to_recompute(rig) == []


async def test_an_explicit_link_replaces_the_others(rig, linear, github):
    linear.create_issue("OPS")
    linear.create_issue("RIG")
    github.open_pull("acme/web", body="Fixes OPS-1")
    await start(rig)
    await edit(rig, "linkPullRequest", pullRequest=PULL, issue="RIG-1")
    assert await ladder(rig) == ["LINKED_ISSUE RIG"]
    await edit(rig, "unlinkPullRequest", pullRequest=PULL, issue="RIG-1")
    assert await ladder(rig) == ["LINKED_ISSUE OPS"]


async def test_a_teams_view_is_kept_live(rig, linear, github):
    issue = linear.create_issue("RIG", progress="started")
    github.open_pull("acme/web", body="Fixes RIG-1")
    github.create_issue("acme/api")
    teams = await start(rig)
    groups = await rig.query("{ groups(by: TEAM) { value title count } }")
    assert groups["groups"] == [
        {"value": None, "title": "No team", "count": 1},
        {"value": teams["RIG"], "title": "Rig", "count": 1},
    ]
    without = await rig.query("{ issues(filter: {without: [TEAM]}) { nodes { key } } }")
    assert without["issues"]["nodes"] == [{"key": "acme/api#1"}]

    since = (await ask(rig, "board", "revision"))["revision"]
    feed = "subscription($team: ID!, $since: String) { %s(filter: {teams: [$team]}, since: $since)"
    async with connected(rig.url) as leaving, connected(rig.url) as entering:
        await leaving.subscribe(
            feed % "lanes" + "{ changes { from to } } }", team=teams["RIG"].upper(), since=since
        )
        await entering.subscribe(
            feed % "pullRequestLanes" + "{ changes { from pullRequest { team { name } } } } }",
            team=teams["OPS"],
            since=since,
        )
        linear.move_issue(issue, "OPS")
        await rig.deliver()
        assert (await leaving.next())["changes"] == [{"from": "IN_PROGRESS", "to": None}]
        assert (await entering.next())["changes"] == [
            {"from": None, "pullRequest": {"team": {"name": "Ops"}}}
        ]

        await edit(rig, "editTeam", team="OPS", name="Operations")
        assert (await entering.next())["changes"] == [
            {"from": "IN_PROGRESS", "pullRequest": {"team": {"name": "Operations"}}}
        ]
