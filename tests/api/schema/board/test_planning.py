"""What a stand-up asks of a card, and the filters on it."""

from datetime import date, timedelta

import pytest

from model.services.board import upkeep
from tests.ingest.feed_fixtures import SIMULATORS
from tests.subscriber import connected

KEYS = "query($f: ItemFilter) { issues(filter: $f) { totalCount nodes { key } } }"
PULLS = "query($f: ItemFilter) { pullRequests(filter: $f) { totalCount nodes { key } } }"
GROUPS = """query($by: Grouping!, $kind: ItemKind!) {
  groups(by: $by, kind: $kind) { value title count }
}"""
CHANGES = """subscription($f: ItemFilter, $since: String) {
  lanes(filter: $f, since: $since) {
    changes { to issue { key parent { title } progress { done total } } }
  }
}"""
DAY = timedelta(days=1)


async def keys(rig, query=KEYS, **filter):
    [found] = (await rig.query(query, f=filter)).values()
    assert found["totalCount"] == len(found["nodes"])
    return sorted(each["key"] for each in found["nodes"])


async def groups(rig, by, kind="ISSUE"):
    found = (await rig.query(GROUPS, by=by, kind=kind))["groups"]
    return {each["title"]: each["count"] for each in found}


async def revision(rig):
    return (await rig.query("{ board { revision } }"))["board"]["revision"]


@pytest.fixture
async def rig(rig_for, linear):
    return await rig_for(linear)


async def test_a_card_has_its_plans_and_is_found_by_each(rig, linear):
    now = linear.now()
    epic, child, blocker = (linear.create_issue("RIG", at=now - 20 * DAY) for _ in range(3))
    linear.edit_issue(child, progress="started", at=now - 15 * DAY)
    linear.set_state(child, "Blocked", at=now - 12 * DAY)
    linear.set_parent(child, epic)
    linear.set_project(child, linear.add_project("Checkout Revamp"))
    linear.set_cycle(child, linear.add_cycle("RIG", now - DAY, now + DAY, name="Autumn"))
    linear.set_cycle(epic, linear.add_cycle("RIG", now + DAY, now + 9 * DAY, name="Winter"))
    linear.set_estimate(child, 3)
    linear.set_due_date(child, date(2027, 2, 1))
    linear.block(child, blocker)
    await rig.sync()

    card = await rig.issue(
        "RIG-2",
        "estimate dueDate inLaneSince parent { key children { key } progress { done total } }"
        " project { name provider } cycle { name current } blockedBy { key }",
    )

    assert card.pop("inLaneSince")[:16] == (now - 12 * DAY).isoformat()[:16]
    assert card == {
        "estimate": 3,
        "dueDate": "2027-02-01",
        "parent": {
            "key": "RIG-1",
            "children": [{"key": "RIG-2"}],
            "progress": {"done": 0, "total": 1},
        },
        "project": {"name": "Checkout Revamp", "provider": "LINEAR"},
        "cycle": {"name": "Autumn", "current": True},
        "blockedBy": [{"key": "RIG-3"}],
    }
    for filter in (
        {"projects": [" checkout REVAMP"]},
        {"cycles": ["Current"]},
        {"cycles": ["autumn"], "parents": ["rig-1"]},
        {"search": "revamp"},
        {"search": "autu"},
        {"search": "Parent: rig-1"},
    ):
        assert await keys(rig, **filter) == ["RIG-2"], filter
    assert await keys(rig, parents=["RIG-99"]) == []
    assert await keys(rig, without=["CYCLE"]) == ["RIG-3"]
    assert await groups(rig, "CYCLE") == {"Autumn": 1, "Winter": 1, "No cycle": 1}
    assert await groups(rig, "PROJECT") == {"Checkout Revamp": 1, "No project": 2}
    assert [title[:5] for title in await groups(rig, "PARENT")] == ["No pa", "RIG-1"]

    linear.edit_issue(blocker, progress="done")
    await rig.deliver()
    assert await rig.issue("RIG-2", "blockedBy { key }") == {"blockedBy": []}


async def test_a_cycle_becomes_current_with_no_word_from_the_provider(rig, linear):
    now = linear.now()
    linear.set_cycle(linear.create_issue("RIG"), linear.add_cycle("RIG", now + DAY, now + 9 * DAY))
    await rig.sync()
    assert await keys(rig, cycles=["current"]) == []

    # A day passes.
    await rig.sql("UPDATE card SET cycle_turns_at = now()")
    await rig.sql("UPDATE item SET cycle = cycle || jsonb_build_object('starts_at', now())")
    await upkeep.age_out(rig.store)

    assert await keys(rig, cycles=["current"]) == ["RIG-1"]


async def test_parents_and_children_follow_each_other_live(rig, linear):
    epic, child, cancelled = (linear.create_issue("RIG", title="Epic") for _ in range(3))
    for each in (child, cancelled):
        linear.set_parent(each, epic)
    linear.edit_issue(cancelled, progress="cancelled")
    await rig.sync()

    async def changes_after(edit):
        since = await revision(rig)
        edit()
        await rig.deliver()
        async with connected(rig.url) as client:
            await client.subscribe(CHANGES, since=since)
            changes = (await client.next())["changes"]
        return {each["issue"].pop("key"): each["issue"] for each in changes if each["issue"]}

    done = await changes_after(lambda: linear.edit_issue(child, progress="done"))
    assert done["RIG-1"]["progress"] == {"done": 1, "total": 1}
    linear.edit_issue(epic, title="Nordic carriers", body="Fjords")
    await rig.deliver()
    assert await keys(rig, search="nord carr") == ["RIG-1", "RIG-2", "RIG-3"]
    assert await keys(rig, search="fjords") == ["RIG-1"]
    renamed = await changes_after(lambda: linear.edit_issue(epic, title="Saga"))
    assert renamed["RIG-2"]["parent"] == {"title": "Saga"}
    left = await changes_after(lambda: linear.set_parent(child, None))
    assert left["RIG-1"]["progress"] is None
    deleted = await changes_after(lambda: linear.delete_issue(epic))
    assert deleted["RIG-3"]["parent"] is None


@pytest.mark.parametrize("tracker", ["linear", "jira"])
async def test_a_parent_in_the_old_backlog_is_fetched_for_its_children(rig_for, tracker):
    tracker = SIMULATORS[tracker]()
    rig, scope = await rig_for(tracker), tracker.scope_names[0]
    long_ago = tracker.now() - 200 * DAY
    epic, other = (tracker.create_issue(scope, progress="backlog", at=long_ago) for _ in range(2))
    tracker.set_parent(child := tracker.create_issue(scope, progress="started"), epic)

    await rig.sync()

    card = await rig.issue(tracker.key_of(child), "parent { key }")
    assert card == {"parent": {"key": tracker.key_of(epic)}}
    assert await rig.issue(tracker.key_of(other)) is None


async def test_nothing_restricted_shows_as_a_parent_a_child_or_a_comment(rig_for, jira):
    rig = await rig_for(jira)
    epic, story, task = (jira.create_issue("PAY", title=x) for x in ("Layoffs", "Plan", "Names"))
    jira.set_parent(story, epic)
    jira.set_parent(task, story)
    jira.post_comment(story, "For everyone")
    jira.post_comment(story, "For agents only", internal=True)
    await rig.sync()
    fields = "type parent { title } children { title } progress { total }"
    assert (await rig.issue("PAY-2", fields))["parent"] == {"title": "Layoffs"}

    for each in (epic, task):
        jira.set_security(each, "Executives")
    await rig.deliver()

    card = await rig.issue("PAY-2", fields)
    assert await keys(rig, types=[card.pop("type").upper()]) == ["PAY-2"]
    assert card == {"parent": None, "children": [], "progress": None}
    assert await groups(rig, "PARENT") == {"No parent": 1}
    comments = await rig.query('{ comments(ref: "PAY-2") { body } }')
    assert comments == {"comments": [{"body": "For everyone"}]}


async def test_pull_requests_and_their_issues_are_found_by_author_and_reviewer(rig_for, github):
    rig, repo = await rig_for(github), github.scope_names[0]
    for _ in range(2):
        github.create_issue(repo)
    pull = github.open_pull(repo, author="dana", body="Fixes #1")
    github.open_pull(repo, author="lee")
    github.request_review(pull, "kim")
    github.set_conflict(pull, True)
    github.comment(pull, "lee", "Why now?")
    await rig.sync()
    await rig.sync()

    card = await rig.pull(
        f"{repo}#3", "author { identity } requestedReviewers { identity } conflicting"
    )
    assert card == {
        "author": {"identity": "github:dana"},
        "requestedReviewers": [{"identity": "github:kim"}],
        "conflicting": True,
    }
    assert await keys(rig, PULLS, authors=["GitHub:Dana"]) == [f"{repo}#3"]
    assert await keys(rig, PULLS, search="kim") == [f"{repo}#3"]
    assert await keys(rig, reviewers=["github:kim"]) == [f"{repo}#1"]
    assert sorted((await groups(rig, "AUTHOR", "PULL_REQUEST")).values()) == [1, 1]
    assert {x.lower() for x in await groups(rig, "REVIEWER")} == {"kim", "no reviewer"}
    alias = 'mutation { setAlias(alias: "github:kim", canonical: "kim@example.com") { alias } }'
    await rig.query(alias)
    assert await keys(rig, PULLS, reviewers=["kim@example.com"]) == [f"{repo}#3"]
    said = await rig.query("query($r: String!) { comments(ref: $r) { body } }", r=f"{repo}#3")
    assert said == {"comments": [{"body": "Why now?"}]}

    github.review(pull, "kim", "approved")
    await rig.deliver()
    assert await keys(rig, reviewers=["github:kim"]) == []


async def test_a_parent_or_child_that_leaves_the_mirrored_scopes_shows_nowhere(rig_for, linear):
    rig = await rig_for(linear)
    epic, stays, leaves = (linear.create_issue("RIG") for _ in range(3))
    for child in (stays, leaves):
        linear.set_parent(child, epic)
    assert await rig.sync() == {}

    linear.move_issue(leaves, linear.scope_names[2])
    await rig.deliver()
    family = await rig.issue("RIG-1", "children { key } progress { total }")
    assert family == {"children": [{"key": "RIG-2"}], "progress": {"total": 1}}
    for scope, parent in ((linear.scope_names[2], None), ("OPS", {"key": "OPS-1"})):
        linear.move_issue(epic, scope)
        await rig.deliver()
        assert await rig.issue("RIG-2", "parent { key }") == {"parent": parent}
