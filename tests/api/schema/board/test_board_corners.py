"""Filters, search and the archive, where one value is not the whole story."""

from datetime import datetime, timedelta

import pytest

from tests.model.services.agents.agent_rig import AgentRig
from tests.model.services.teams.steps import edit
from tests.subscriber import connected

OWNED = "<!-- compass:owner v1 agent=atlas owner=dana session=s-1 -->\n"
FOUND = "query($filter: ItemFilter) { issues(filter: $filter) { totalCount nodes { key } } }"
ARCHIVE = "{ board { lane(state: ARCHIVED) { issues { nodes { key archivedAt closedAt } } } } }"


async def found(rig, **filter):
    issues = (await rig.query(FOUND, filter=filter))["issues"]
    assert issues["totalCount"] == len(issues["nodes"])
    return sorted(node["key"] for node in issues["nodes"])


async def groups(rig, arguments):
    data = await rig.query(f"{{ groups({arguments}) {{ value title count }} }}")
    return [tuple(group.values()) for group in data["groups"]]


async def test_a_key_that_is_not_mirrored_finds_no_other_item(rig, linear):
    long_ago = linear.now() - timedelta(days=200)
    for _ in range(9):
        linear.create_issue("RIG", progress="backlog", at=long_ago)
    linear.create_issue("RIG")
    linear.create_issue("OPS", title="Reads UTF-8", body="Like RIG-1")
    await rig.sync()
    assert await found(rig, search="rig-1") == []
    assert await found(rig, search="RIG-10") == ["RIG-10"]
    assert await found(rig, search="UTF-8") == ["OPS-1"]


async def test_an_agent_has_what_it_wrote_and_what_it_works_on(rig_for):
    agent_rig = await AgentRig.open(rig_for)
    rig = agent_rig.rig
    await agent_rig.ticket(body=OWNED)
    await agent_rig.ticket(body=OWNED, assignee=None)
    await agent_rig.ticket(assignee=None)
    follow = """subscription($since: String) {
      lanes(filter: {agents: ["Ryo"]}, since: $since) { changes { issue { key } } }
    }"""
    since = (await rig.query("{ board { revision } }"))["board"]["revision"]
    await agent_rig.ticket()

    assert await found(rig, agents=["Ryo"]) == ["RIG-1", "RIG-4"]
    assert await found(rig, agents=["atlas"]) == ["RIG-1", "RIG-2"]
    assert await found(rig, agents=["atlas", "ryo"]) == ["RIG-1", "RIG-2", "RIG-4"]
    assert await found(rig, without=["AGENT"]) == ["RIG-3"]
    assert set(await groups(rig, "by: AGENT")) == {
        ("atlas", "atlas", 2),
        ("ryo", "Ryo", 2),
        (None, "No agent", 1),
    }
    async with connected(rig.url) as client:
        await client.subscribe(follow, since=since)
        assert await client.next() == {"changes": [{"issue": {"key": "RIG-4"}}]}


async def test_the_archive_is_by_when_each_card_left(rig, linear):
    def ago(days):
        return linear.now() - timedelta(days=days)

    oldest = linear.create_issue("RIG", at=ago(20))
    linear.create_issue("RIG", at=ago(10))
    linear.edit_issue(linear.create_issue("RIG", progress="done", at=ago(32)), title="Aged out")
    newest = linear.create_issue("RIG")
    await rig.sync()
    linear.archive(newest)
    await rig.deliver()
    await rig.query('mutation { setIssueState(ref: "RIG-2", state: ARCHIVED) { id } }')
    linear.delete_issue(oldest)
    await rig.deliver()
    linear.edit_issue(newest, title="An edit in the archive moves nothing")
    await rig.deliver()
    await rig.laneway.recompute_at_startup()

    cards = (await rig.query(ARCHIVE))["board"]["lane"]["issues"]["nodes"]
    assert [card["key"] for card in cards] == ["RIG-1", "RIG-2", "RIG-4", "RIG-3"]
    closed, left = (datetime.fromisoformat(cards[-1][time]) for time in ("closedAt", "archivedAt"))
    assert left - closed == rig.store.done_for


async def test_aliases_make_one_assignee_of_several_accounts(rig_for, linear, github):
    rig = await rig_for(linear, github)
    linear.create_issue("RIG", assignee="dana")
    linear.create_issue("RIG", assignee="omar")
    for login in ("dk", "dk-old"):
        github.create_issue("acme/web", assignee=login)
    await rig.sync()
    async with connected(rig.url) as client:
        since = (await rig.query("{ board { revision } }"))["board"]["revision"]
        await client.subscribe(f'subscription {{ lanes(since: "{since}") {{ reset }} }}')
        await edit(rig, "setAlias", "alias", alias="github:dk", canonical="dana@example.com")
        await edit(rig, "setAlias", "alias", alias="github:dk-old", canonical="github:dk")
        for name in ("Dana", "dk", "GitHub:dk-old", "dana@example.com"):
            assert await found(rig, assignees=[name]) == ["RIG-1", "acme/web#1", "acme/web#2"]
        assert await client.next() == {"reset": True}
    assert await groups(rig, "by: ASSIGNEE") == [("dana", "Dana", 3), ("omar", "Omar", 1)]

    await edit(rig, "setAlias", "alias", alias="github:dk")
    assert await found(rig, assignees=["dana"]) == ["RIG-1"]
    assert await found(rig, assignees=["dk"]) == ["acme/web#1", "acme/web#2"]


@pytest.mark.parametrize("is_aliased", [False, True])
async def test_a_namesake_of_an_aliased_account_has_only_its_own_cards(
    rig_for, linear, github, is_aliased
):
    rig = await rig_for(linear, github)
    for login in ("dana", "omar"):
        linear.create_issue("RIG", assignee=login)
    for login in ("dana", "dana", "dk"):
        github.create_issue("acme/web", assignee=login)
    await rig.sync()
    await edit(rig, "setAlias", "alias", alias="github:dana", canonical="omar@example.com")
    if is_aliased:
        await edit(rig, "setAlias", "alias", alias="github:dk", canonical="dana@example.com")

    listed = await groups(rig, "by: ASSIGNEE")
    assert {title: await found(rig, assignees=[value]) for value, title, _ in listed} == {
        "Omar": ["RIG-2", "acme/web#1", "acme/web#2"],
        **(
            {"Dana": ["RIG-1", "acme/web#3"]}
            if is_aliased
            else {"Dana": ["RIG-1"], "dk": ["acme/web#3"]}
        ),
    }
    assert [count for *_, count in listed] == ([3, 2] if is_aliased else [3, 1, 1])
    by_name = await groups(rig, 'by: ASSIGNEE, filter: {assignees: ["Dana"]}, onlyFiltered: true')
    assert [title for _, title, _ in by_name] == ["Omar", "Dana"]


async def test_a_subscription_by_assignee_follows_aliases_and_new_accounts(rig_for, linear, github):
    rig = await rig_for(linear, github)
    github.create_issue("acme/web", assignee="dk")
    await rig.sync()
    async with connected(rig.url) as client:
        await client.subscribe('subscription { counts(filter: {assignees: ["Dana"]}) { todo } }')
        assert await client.next() == {"todo": 0}
        await edit(rig, "setAlias", "alias", alias="github:dk", canonical="dana@example.com")
        # Only her first issue in Linear tells that the address is Dana's.
        linear.create_issue("RIG", assignee="dana")
        await rig.deliver()
        assert await client.next() == {"todo": 2}
        await edit(rig, "setAlias", "alias", alias="github:dk")
        assert await client.next() == {"todo": 1}


async def test_groups_are_searched_counted_off_and_held_to_the_filter(rig, linear):
    linear.create_issue("RIG", labels=[f"Area {n:03}" for n in range(130)], assignee="dana")
    linear.create_issue("OPS", labels=["Area 129", "100%"])
    await rig.sync()
    assert len(await groups(rig, "by: LABEL")) == 100
    assert len(await groups(rig, "by: LABEL, first: 1000")) == 131
    assert await groups(rig, 'by: LABEL, search: " AREA 128"') == [("area 128", "area 128", 1)]
    assert await groups(rig, 'by: LABEL, search: "%"') == [("100%", "100%", 1)]
    for by, filter, group in [
        ("LABEL", 'labels: ["Area 129"]', ("area 129", "area 129", 2)),
        ("ASSIGNEE", 'assignees: ["dana@example.com"]', ("dana", "Dana", 1)),
        ("SCOPE", 'repos: ["ops"]', ("OPS", "OPS", 1)),
    ]:
        assert await groups(rig, f"by: {by}, filter: {{{filter}}}, onlyFiltered: true") == [group]
    [error] = (await rig.post("{ groups(by: LABEL, first: 0) { value } }"))["errors"]
    assert error["message"] == "`first` must be from 1 to 1000"
