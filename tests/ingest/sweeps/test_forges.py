"""What holds on every forge: when a pull request is Ready, and what `owner/*` stands for."""

import pytest

from ingest.one_pass import OnePass
from model.items.keys import ScopeName
from tests.ingest.steps import seed

PULL = "lane review mergeBlocker"


def approved_pull(forge):
    pull = forge.open_pull(forge.scope_names[0])
    forge.review(pull, "lee", "approved")
    return pull


async def test_an_approved_pull_request_in_conflict_is_not_ready(rig_for, forge):
    rig = await rig_for(forge)
    key = forge.key_of(pull := approved_pull(forge))
    await rig.sync()
    assert await rig.pull(key, PULL) == {
        "lane": "READY",
        "review": "APPROVED",
        "mergeBlocker": None,
    }

    forge.set_conflict(pull, True)
    await rig.sync()

    assert await rig.pull(key, "lane mergeBlocker") == {
        "lane": "IN_REVIEW",
        "mergeBlocker": "CONFLICT",
    }
    findings = await rig.query("query($r: String!) { explain(ref: $r) { text } }", r=key)
    assert any("in conflict" in each["text"] for each in findings["explain"])


async def test_a_required_check_that_never_reported_keeps_it_from_ready(rig_for, forge):
    rig = await rig_for(forge)
    key = forge.key_of(pull := approved_pull(forge))
    forge.require_check(forge.scope_names[0], "test")
    await rig.sync()
    assert await rig.pull(key, "lane mergeBlocker") == {
        "lane": "IN_REVIEW",
        "mergeBlocker": "RULES",
    }

    forge.set_checks(pull, "success")
    await rig.deliver()
    assert await rig.pull(key, "lane mergeBlocker") == {"lane": "READY", "mergeBlocker": None}


@pytest.fixture
async def everything(rig_for, forge):
    """`owner/*` and, outright, the second scope. Each of the three has one issue."""
    pattern = forge.scope_names[0].partition("/")[0] + "/*"
    rig = await rig_for(forge, scopes={forge.name: [pattern, forge.scope_names[1]]})
    rig.pattern = pattern
    rig.keys = [forge.key_of(seed(forge, 1, scope=n)[0]) for n in range(3)]
    return rig


async def test_an_archived_repository_is_not_taken_in_unless_it_is_named(everything, forge):
    for scope in forge.scope_names[:2]:
        forge.set_archived_scope(scope, True)
    assert await everything.sync() == {}
    assert sorted(await everything.board()) == sorted(everything.keys[1:])


async def test_one_that_is_archived_later_leaves_and_returns_when_it_is_restored(everything, forge):
    rig, (first, *others) = everything, everything.keys
    await rig.sync()
    for scope in forge.scope_names[:2]:
        forge.set_archived_scope(scope, True)
    differences = [
        each for outcome in await OnePass(rig.worker).verify() for each in outcome.differences
    ]
    assert [(each.key, each.kind) for each in differences] == [(forge.scope_names[0], "extra")]

    assert await rig.sync() == {}
    assert sorted(await rig.board()) == sorted(others)
    assert await rig.issue(first, "archiveReason") == {"archiveReason": "ARCHIVED_AT_PROVIDER"}
    for enabled in (False, True):
        await rig.connector.scopes.set_enabled(rig.pattern, enabled)
    assert first not in await rig.board()

    forge.set_archived_scope(forge.scope_names[0], False)
    await rig.sync()
    assert first in await rig.board()


async def test_one_that_is_deleted_leaves_with_no_error_and_its_name_can_be_used_again(
    everything, forge
):
    rig, (first, *others), scope = everything, everything.keys, forge.scope_names[0]
    await rig.sync()
    forge.remove_scope(scope)

    assert await rig.sync() == {}
    assert sorted(await rig.board()) == sorted(others)
    gone = await rig.issue(first, "title archiveReason")
    assert gone == {"title": first, "archiveReason": "SCOPE_MISSING"}

    forge.add_scope(scope)
    seed(forge, 1, title="New")
    assert await rig.sync() == {}
    assert (await rig.issue(first))["title"] == "New"
    assert len(await rig.sql("SELECT FROM scope WHERE repo = $1", scope)) == 1


@pytest.mark.parametrize("forge", ["github"], indirect=True)
@pytest.mark.parametrize("by", ["a flag", "the settings page"])
async def test_naming_an_archived_one_brings_it_back_for_good(everything, forge, by):
    rig, scope = everything, forge.scope_names[0]
    await rig.sync()
    forge.set_archived_scope(scope, True)
    await rig.sync()
    if by == "a flag":
        await rig.worker.context.mirror.scopes.insert_missing([ScopeName(scope)])
    else:
        await rig.connector.scopes.set_enabled(scope, True)
    await rig.sync()
    assert rig.keys[0] in await rig.board()


@pytest.mark.parametrize("forge", ["github"], indirect=True)
async def test_deliveries_of_archiving_and_restoring_need_no_sweep_to_be_due(everything, forge):
    await everything.sync()
    for archived in (True, False):
        forge.set_archived_scope(forge.scope_names[0], archived)
        await everything.deliver()
        await everything.do_due_work()
        assert (everything.keys[0] in await everything.board()) is not archived


@pytest.mark.parametrize("forge", ["github"], indirect=True)
async def test_one_that_a_person_disabled_stays_so_when_it_is_restored(everything, forge):
    await everything.sync()
    forge.set_archived_scope(scope := forge.scope_names[0], True)
    await everything.sync()
    await everything.connector.scopes.set_enabled(scope, False)
    forge.set_archived_scope(scope, False)
    await everything.sync()
    assert everything.keys[0] not in await everything.board()


async def test_a_delivery_that_comes_before_its_repository_is_added_needs_no_cold_start(
    everything, forge
):
    forge.outbox.clear()
    key = forge.key_of(forge.create_issue(forge.scope_names[0]))
    await everything.deliver()
    await everything.laneway.upkeep()
    await everything.worker.scheduler.sweep()
    await everything.drain()
    assert list(await everything.board()) == [key]
