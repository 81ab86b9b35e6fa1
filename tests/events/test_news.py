"""What each kind of read writes, and whether that is news."""

from datetime import datetime
from unittest import mock

import pytest

from model.errors import DatabaseDown
from model.store.board import cards
from tests.events.steps import Reader, ago, events, let_pass

SET_RULES = """mutation($rules: [StatusRuleInput!]!) { setStatusRules(rules: $rules) { state } }"""


async def test_a_cold_start_is_history_and_what_follows_is_news(rig_for, provider):
    rig = await rig_for(provider)
    scope, new = provider.scope_names[0], Reader(rig)
    old = provider.create_issue(scope, at=ago(provider, hours=2))
    provider.create_issue(scope, progress="done", at=ago(provider, hours=1))
    assert await rig.sync() == {}
    assert sorted(await new()) == ["(CLOSED)", "(OPENED)", "(OPENED)"]

    provider.edit_issue(old, progress="done")
    await rig.deliver()
    assert await new() == ["CLOSED"]
    provider.create_issue(scope)
    await rig.sync()
    assert await new() == ["OPENED"]

    await rig.sync(full=True)
    await rig.laneway.recompute_at_startup()
    assert await new() == []


async def test_an_issue_has_the_providers_own_times(rig_for, linear):
    rig = await rig_for(linear)
    times = [ago(linear, days=days) for days in (9, 7, 4, 3, 1)]
    id = linear.create_issue("RIG", progress="backlog", at=times[0])
    linear.edit_issue(id, progress="todo", at=times[1])
    await rig.sync()
    # One read finds two moves.
    linear.edit_issue(id, progress="started", at=times[2])
    linear.edit_issue(id, labels=["blocked"], at=times[3])
    await rig.deliver()
    linear.edit_issue(id, progress="cancelled", at=times[4])
    await rig.deliver()
    found = await events(rig)
    assert [datetime.fromisoformat(each["at"]) for each in found] == times
    assert {each["timeSource"] for each in found} == {"PROVIDER"}
    assert [(each["kind"], each["from"], each["to"], each["completed"]) for each in found] == [
        ("OPENED", None, "BACKLOG", None),
        ("MOVED", "BACKLOG", "TODO", None),
        ("MOVED", "TODO", "IN_PROGRESS", None),
        ("MOVED", "IN_PROGRESS", "BLOCKED", None),
        ("CLOSED", "BLOCKED", "DONE", False),
    ]


async def test_a_pull_requests_whole_life(rig_for, forge):
    rig = await rig_for(forge)
    await rig.sync()
    id = forge.open_pull(forge.scope_names[0], draft=True)
    new = Reader(rig)
    for act, expected in (
        (lambda: None, ["OPENED", "MARKED_DRAFT"]),
        (lambda: forge.edit_pull(id, draft=False), ["MARKED_READY"]),
        (lambda: forge.set_checks(id, "pending"), ["CHECKS_STARTED"]),
        (lambda: forge.set_checks(id, "failure"), ["CHECKS_FAILED"]),
        (lambda: forge.set_checks(id, "success"), ["CHECKS_PASSED"]),
        (
            lambda: forge.request_review(id, "noor"),
            ["REVIEW_REQUESTED noor", "MOVED IN_PROGRESS>IN_REVIEW"],
        ),
        (
            lambda: forge.review(id, "noor", "approved"),
            ["REVIEWED APPROVED", "MOVED IN_REVIEW>READY"],
        ),
        (lambda: forge.close_pull(id, merged=True), ["MERGED"]),
    ):
        act()
        await rig.deliver()
        await rig.sync(full=True)
        assert sorted(await new()) == sorted(expected)


async def test_assigning_reopening_and_deleting(rig_for, linear):
    rig = await rig_for(linear)
    await rig.sync()
    id, new = linear.create_issue("RIG", assignee="noor"), Reader(rig)
    for act, expected in (
        (lambda: None, ["OPENED", "ASSIGNED noor"]),
        (lambda: linear.edit_issue(id, assignee="lee"), ["UNASSIGNED noor", "ASSIGNED lee"]),
        (lambda: linear.edit_issue(id, title="Other words"), []),
        (lambda: linear.edit_issue(id, progress="done"), ["CLOSED"]),
        (lambda: linear.edit_issue(id, progress="todo"), ["REOPENED"]),
        (lambda: linear.delete_issue(id), ["REMOVED"]),
    ):
        act()
        await rig.deliver()
        assert await new() == expected


async def test_an_old_item_that_is_first_read_for_a_change_has_only_that_as_news(rig_for, linear):
    rig = await rig_for(linear)
    id = linear.create_issue("RIG", progress="backlog", assignee="noor", at=ago(linear, days=900))
    await rig.sync()
    assert await events(rig) == []
    linear.edit_issue(id, progress="started")
    await rig.deliver()
    assert await Reader(rig)() == ["(OPENED)", "MOVED BACKLOG>IN_PROGRESS"]


async def test_a_backfill_is_history_but_for_a_change_that_it_sees_first(rig_for, linear):
    rig = await rig_for(linear)
    linear.create_issue("RIG", progress="done", at=ago(linear, days=200))
    await rig.sync()
    linear.create_issue("RIG", progress="backlog")
    linear.outbox.clear()
    since = ago(linear, days=300).isoformat()
    backfill = "mutation($since: DateTime) { backfill(since: $since, backlog: true) { fetching } }"
    await rig.query(backfill, since=since)
    while await rig.worker.bulk.take_turn():
        pass
    assert await Reader(rig, ref="RIG-1")() == ["(OPENED)", "(CLOSED)"]
    assert await Reader(rig, ref="RIG-2")() == ["OPENED"]


async def test_an_old_pull_request_moves_its_issue_as_history(rig_for, github):
    issues, pulls = github.scope_names[0], github.scope_names[2]
    rig = await rig_for(github)
    key = github.key_of(github.create_issue(issues, at=ago(github, days=3)))
    github.open_pull(pulls, body=f"Closes {key}", at=(opened := ago(github, days=2)))
    await rig.sync()
    await rig.worker.context.mirror.scopes.set_enabled(pulls, True)
    await rig.sync()
    assert await Reader(rig, ref=key)() == ["(OPENED)", "(MOVED BACKLOG>IN_REVIEW)"]
    assert datetime.fromisoformat((await events(rig, ref=key))[-1]["at"]) == opened


async def test_what_a_new_query_shows_for_the_first_time_is_history(rig_for, github):
    rig = await rig_for(github)
    scope = github.scope_names[0]
    reviewed, failing = (github.open_pull(scope, at=ago(github, days=2)) for _ in range(2))
    github.request_review(reviewed, "noor")
    await rig.sync()
    # This is what a release that read no reviewers would have stored.
    await rig.sql("DELETE FROM event WHERE kind = 'REVIEW_REQUESTED'")
    await rig.sql("UPDATE item SET selection = 0, digest = ''")
    await rig.sql(
        "UPDATE recorded_item SET query_version = 0, reviewers = '{}', first_requested_at = NULL"
    )
    await (new := Reader(rig))()
    github.set_checks(failing, "failure")
    await rig.sync(full=True)
    assert sorted(await new()) == ["(REVIEW_REQUESTED noor)", "CHECKS_FAILED"]


async def test_what_happened_while_a_scope_was_disabled_is_history(rig_for, linear):
    rig = await rig_for(linear)
    moved, later = (linear.create_issue("RIG", at=ago(linear, days=2)) for _ in range(2))
    await rig.sync()
    await (new := Reader(rig))()
    await rig.worker.context.mirror.scopes.set_enabled("RIG", False)
    linear.edit_issue(moved, progress="started", assignee="noor")
    linear.create_issue("RIG")
    let_pass(linear, hours=1)
    await rig.worker.context.mirror.scopes.set_enabled("RIG", True)
    await rig.sync()
    assert sorted(await new()) == ["(ASSIGNED noor)", "(MOVED TODO>IN_PROGRESS)", "(OPENED)"]
    linear.edit_issue(later, assignee="lee")
    await rig.sync()
    assert await new() == ["ASSIGNED lee"]


async def test_a_rule_moves_a_card_as_history_and_a_person_as_news(rig_for, linear):
    rig = await rig_for(linear)
    id = linear.create_issue("RIG", progress="backlog", at=ago(linear, days=2))
    linear.edit_issue(id, progress="todo", at=ago(linear, days=1))
    await rig.sync()
    await (new := Reader(rig))()
    await rig.query(SET_RULES, rules=[{"statusName": "Todo", "state": "QUEUED"}])
    assert await new() == ["(MOVED TODO>QUEUED)"]
    await rig.query('mutation { setIssueState(ref: "RIG-1", state: BLOCKED) { state } }')
    assert await new() == ["MOVED QUEUED>BLOCKED"]
    linear.edit_issue(id, title="Other words")
    await rig.deliver()
    assert await new() == []


async def test_a_change_that_fails_leaves_no_event_and_its_retry_leaves_one(rig_for, linear):
    rig = await rig_for(linear)
    await rig.sync()
    linear.create_issue("RIG")
    log = cards.log

    async def fail_after_logging(*arguments):
        await log(*arguments)
        raise DatabaseDown("it went away")

    with mock.patch.object(cards, "log", fail_after_logging), pytest.raises(DatabaseDown):
        await rig.sync()
    assert await events(rig) == []
    await rig.sync()
    assert await Reader(rig)() == ["OPENED"]
