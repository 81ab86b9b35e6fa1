"""What every forge tells of reviewers, conflicts, milestones and an issue's history."""

from datetime import UTC, date, datetime, timedelta

import pytest

from ingest.one_pass import OnePass
from model.items.item import Cycle, History, Stage
from tests.ingest.snapshots import snapshot, steps, stored
from tests.ingest.steps import revision, seed

SIMULATED = pytest.mark.parametrize("forge", ["github", "gitlab"], indirect=True)


@pytest.fixture
async def rig(rig_for, forge):
    return await rig_for(forge)


def old_pull(forge, **fields):
    """It is outside a sweep's overlap, so only a probe leads to another read of it."""
    return forge.open_pull(forge.scope_names[0], at=forge.now() - timedelta(hours=9), **fields)


async def probe(rig):
    context = rig.worker.context
    pulls = context.mirror.inventory.open_pulls([s.id for s in await context.mirror.scopes.all()])
    return [each async for part in context.source.changed_pulls(pulls) for each in part]


async def verifies(rig):
    return not any(outcome.differences for outcome in await OnePass(rig.worker).verify())


async def test_the_credentials_own_account_is_spelled_as_an_assignee_is(rig, forge):
    source = rig.worker.context.source
    own = await source.own_account()
    assert own.identity == f"{forge.name}:{await source.whoami()}"


async def test_a_pull_request_waits_only_for_those_who_have_not_reviewed(rig, forge):
    pull = forge.open_pull(forge.scope_names[0], author="dana")

    async def state():
        read = (await snapshot(rig, pull)).pull
        assert read.author.identity == f"{forge.name}:dana"
        names = [each.identity.partition(":")[2] for each in read.requested_reviewers]
        return names, bool(read.review_requested_at), bool(read.reviewed_at)

    assert await state() == ([], False, False)
    for reviewer in ("noor", "lee"):
        forge.request_review(pull, reviewer)
    assert await state() == (["lee", "noor"], True, False)
    forge.review(pull, "noor", "commented")
    assert await state() == (["lee"], True, False)
    forge.review(pull, "lee", "changes_requested")
    assert await state() == ([], False, True)
    forge.request_review(pull, "lee")
    assert await state() == (["lee"], True, True)
    await rig.sync()
    assert await probe(rig) == []
    assert await verifies(rig)

    forge.close_pull(pull, merged=False)
    closed = (await snapshot(rig, pull)).pull
    assert (closed.requested_reviewers, closed.review_requested_at) == ((), None)
    assert closed.conflicting is None


@SIMULATED
async def test_the_wait_counts_from_the_oldest_request_that_stands(rig, forge):
    pull = old_pull(forge)

    async def hours_ago(name):
        time = getattr((await snapshot(rig, pull)).pull, name)
        return round((datetime.now(UTC) - time) / timedelta(hours=1))

    for hours, reviewer in ((8, "lee"), (6, "noor")):
        forge.skew = -timedelta(hours=hours)
        forge.request_review(pull, reviewer)
    assert await hours_ago("review_requested_at") == 8
    forge.skew = -timedelta(hours=4)
    forge.review(pull, "lee", "changes_requested")
    forge.skew = -timedelta(hours=2)
    forge.request_review(pull, "lee")
    assert (await hours_ago("review_requested_at"), await hours_ago("reviewed_at")) == (6, 4)


@SIMULATED
async def test_a_probe_sees_other_reviewers_with_no_new_update_time(rig, forge):
    forge.request_review(pull := old_pull(forge), "lee")
    await rig.sync()
    before = forge.pull(pull).updated_at
    forge.request_review(pull, "noor")
    forge.pull(pull).updated_at = before
    assert [each.provider_id for each in await probe(rig)] == [pull]


async def test_one_sweep_finds_a_conflict_on_a_pull_request_that_is_not_approved(rig, forge):
    pull = old_pull(forge)
    await rig.sync()
    assert (await stored(rig, pull, "pull"))["conflicting"] is False
    assert await probe(rig) == []

    forge.set_conflict(pull, True)
    await rig.sync()

    assert (await stored(rig, pull, "pull"))["conflicting"] is True
    assert await probe(rig) == []


@SIMULATED
async def test_a_conflict_stands_while_the_forge_works_it_out_again(rig, forge):
    forge.set_conflict(pull := old_pull(forge), True)
    await rig.sync()
    before = await revision(rig)

    async def forget(_):
        forge.set_conflict(pull, True)

    forge.before = forget
    assert await probe(rig) == []
    await rig.sync(full=True)
    assert (await stored(rig, pull, "pull"))["conflicting"] is True
    assert await revision(rig) == before

    forge.push(pull, *(["More"] if forge.name == "gitlab" else []))
    assert (await snapshot(rig, pull)).pull.conflicting is None


async def test_a_milestone_is_a_cycle_that_ends_with_its_due_day(rig, forge):
    scope = forge.scope_names[0]
    items = forge.create_issue(scope), forge.open_pull(scope)
    await rig.sync()
    for id in items:
        forge.set_milestone(id, "1.0", due=date(2031, 3, 31))
    await rig.deliver()
    for id in items:
        assert (await snapshot(rig, id)).cycle == Cycle(
            "1.0", None, datetime(2031, 4, 1, tzinfo=UTC)
        )
        assert (await stored(rig, id, "cycle"))["name"] == "1.0"

    forge.edit_milestone(scope, "1.0", title="2.0", due=date(2031, 5, 1), closed=True)
    await rig.sync(full=True)
    for id in items:
        cycle = await stored(rig, id, "cycle")
        assert (cycle["name"], cycle["ends_at"][:10], cycle["active"]) == (
            "2.0",
            "2031-05-02",
            False,
        )

    forge.set_milestone(items[0], None)
    assert (await snapshot(rig, items[0])).cycle is None


@pytest.mark.parametrize("forge", ["gitlab", "gitea"], indirect=True)
async def test_a_due_date_is_a_day(rig, forge):
    [issue] = seed(forge, 1)
    await rig.sync()
    for due in (date(2031, 3, 31), None):
        forge.set_due_date(issue, due)
        await rig.sync()
        assert await stored(rig, issue, "due_date") == (due and str(due))


@SIMULATED
async def test_a_parent_is_named_by_its_own_provider_id(rig, forge):
    parent, child = seed(forge, 2)
    forge.set_type(child, "Task")
    forge.set_parent(child, parent)
    await rig.sync()
    assert await stored(rig, child, "ARRAY[type, parent_provider_id]") == ["Task", parent]
    assert await stored(rig, parent, "ARRAY[type, parent_provider_id]") == [None, None]

    forge.set_parent(child, None)
    await rig.sync(full=True)
    assert await stored(rig, child, "parent_provider_id") is None


async def test_what_blocks_an_issue_is_read(rig, forge):
    blocked, blocker = seed(forge, 2)
    forge.block(blocked, blocker)
    await rig.sync()
    statement = """SELECT provider_id, other_key FROM link JOIN item ON item.id = owner_id
        WHERE relation = 'BLOCKED_BY'"""
    assert list(map(tuple, await rig.sql(statement))) == [(blocked, forge.key_of(blocker))]


async def test_an_open_issue_has_its_history_and_nothing_else_has(rig, forge):
    [issue], pull = seed(forge, 1), old_pull(forge)
    assert (await snapshot(rig, issue)).history == History((), complete=True)
    edits = {"assignee": "lee"}, {"labels": ["blocked"]}, {"labels": []}, {"assignee": None}
    for minutes, edit in enumerate((*edits, {"progress": "done"}), 1):
        forge.skew = timedelta(minutes=minutes - 30)
        forge.edit_issue(issue, **edit)
    assert [(await snapshot(rig, id)).history for id in (issue, pull)] == [None, None]
    forge.skew = timedelta()
    forge.edit_issue(issue, progress="todo")

    history = (await snapshot(rig, issue)).history

    assert steps(history) == [1, "+blocked", "-blocked", -1, Stage.OPEN, Stage.COMPLETED]
    assert history.complete
    await rig.sync()
    assert await verifies(rig)


async def test_a_long_history_keeps_its_end_and_says_so(rig, forge):
    [issue] = seed(forge, 1)
    for turn in range(History.MOST_TRANSITIONS + 1):
        forge.edit_issue(issue, labels=[] if turn % 2 else ["blocked"])
    history = (await snapshot(rig, issue)).history
    assert steps(history) == ["-blocked", "+blocked"] * (History.MOST_TRANSITIONS // 2)
    assert not history.complete


async def test_an_issue_that_was_never_updated_costs_no_request_for_its_history(rig, forge):
    seed(forge, 3)
    await rig.sync()
    assert not [call for call in forge.calls if call.name.endswith(("timeline", "_events"))]


async def test_rows_from_before_these_were_read_are_read_again_by_a_sweep(rig, forge):
    [issue], pull = seed(forge, 1), old_pull(forge)
    await rig.sync()
    version = {"github": 2, "gitlab": 2, "gitea": 1}[forge.name]
    await rig.sql(
        "UPDATE item SET selection = $1, digest = 'older', history = NULL, pull = pull - 'author'",
        version,
    )

    await rig.sync()

    assert await stored(rig, issue, "history") == {"transitions": [], "complete": True}
    assert (await stored(rig, pull, "pull"))["author"]["identity"] == f"{forge.name}:dana"
