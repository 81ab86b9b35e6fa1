import pytest

from ingest.one_pass import OnePass
from model.items.keys import ScopeName
from tests.ingest.steps import (
    SlowReply,
    equals_provider,
    revision,
    scope_row,
    seed,
    stored_scope,
    walk_changes,
)


def another_name(scope):
    return scope + ("X" if scope.isupper() else "-next")


async def test_a_deletion_with_no_delivery_is_found_by_the_audit(rig):
    [deleted, _] = seed(rig.simulator, 2)
    key = rig.simulator.key_of(deleted)
    await rig.sync()
    rig.simulator.delete_issue(deleted)

    await rig.sync()
    assert key in await rig.board()
    await rig.sync(full=True)

    assert await equals_provider(rig)
    assert await rig.issue(key, "state archiveReason") == {
        "state": "ARCHIVED",
        "archiveReason": "DELETED",
    }


async def test_an_item_that_vanishes_may_have_been_hidden_and_so_loses_its_text(rig):
    [issue] = seed(rig.simulator, 1, title="Layoffs", body="In March")
    key = rig.simulator.key_of(issue)
    await rig.sync()
    rig.simulator.delete_issue(issue)
    await rig.sync(full=True)

    assert await rig.issue(key, "title body") == {"title": key, "body": ""}
    search = '{ issues(states: [ARCHIVED], filter: {search: "layoffs"}) { totalCount } }'
    assert await rig.query(search) == {"issues": {"totalCount": 0}}
    settled = await revision(rig)
    await rig.sync(full=True)
    assert await revision(rig) == settled


async def test_a_slow_page_does_not_revive_a_deleted_item(rig):
    await rig.sync()
    [issue] = seed(rig.simulator, 1, at=rig.simulator.now())
    slow = SlowReply(rig.simulator, "listing")
    sweep = walk_changes(rig, await stored_scope(rig))
    await slow.built.wait()

    rig.simulator.delete_issue(issue)
    await rig.deliver()
    slow.release.set()

    await sweep
    await rig.drain()
    assert await rig.sql("SELECT FROM change") == []


@pytest.fixture
def moving(provider):
    if not provider.moves_issues:
        pytest.skip(f"{provider.name} cannot move an issue")


async def test_a_moved_issue_is_one_card(moving, rig):
    [issue] = seed(rig.simulator, 1)
    seed(rig.simulator, 2, scope=1)
    await rig.sync()
    former = rig.simulator.key_of(issue)
    card = await rig.issue(former)

    moved = rig.simulator.move_issue(issue, rig.simulator.scope_names[1])
    await rig.deliver()

    assert await equals_provider(rig)
    current = await rig.issue(rig.simulator.key_of(moved))
    if moved == issue:
        assert current["id"] == card["id"]
        assert await rig.issue(former) == current
    else:
        assert await rig.issue(former, "archiveReason") == {"archiveReason": "MOVED"}


async def test_an_unannounced_move_out_of_scope_is_found_by_the_audit(moving, rig):
    [issue, _] = seed(rig.simulator, 2)
    await rig.sync()
    rig.simulator.move_issue(issue, rig.simulator.scope_names[2])
    await rig.sync(full=True)
    assert await equals_provider(rig)
    assert len(await rig.board()) == 1

    await rig.connector.scopes.set_enabled(rig.simulator.scope_names[2], enabled=True)
    await rig.sync()
    assert await equals_provider(rig)
    assert len(await rig.board()) == 2


async def test_a_renamed_scope_carries_on_with_its_cards(rig):
    issues = seed(rig.simulator, 3)
    await rig.sync()
    former_key, former = rig.simulator.key_of(issues[0]), rig.simulator.scope_names[0]
    card = await rig.issue(former_key)

    rig.simulator.rename_scope(former, name := another_name(former))
    assert await rig.sync() == {}

    assert await equals_provider(rig)
    assert len(await rig.board()) == 3
    renamed = await rig.issue(former_key, "id key url")
    assert (renamed["id"], renamed["key"]) == (card["id"], rig.simulator.key_of(issues[0]))
    assert name in renamed["url"]
    assert await rig.worker.context.mirror.scopes.insert_missing([ScopeName(former)]) == {
        former: name
    }
    assert len(await rig.sql("SELECT FROM scope")) == 2


async def test_a_delivery_can_be_the_first_news_of_a_rename(rig):
    [issue] = seed(rig.simulator, 1)
    await rig.sync()
    former = rig.simulator.scope_names[0]
    rig.simulator.rename_scope(former, another_name(former))
    rig.simulator.outbox.clear()

    rig.simulator.edit_issue(issue, title="After the rename")
    await rig.deliver()
    assert len(await rig.board()) == 1
    await rig.do_due_work()
    assert await equals_provider(rig)


async def test_a_new_name_added_before_the_rename_is_seen_doubles_nothing(linear):
    seed(linear.simulator, 2)
    await linear.sync()
    linear.simulator.rename_scope("RIG", "CORE")
    await linear.connector.scopes.set_enabled("CORE", enabled=True)
    await linear.sync()
    assert sorted(await linear.board()) == ["CORE-1", "CORE-2"]
    assert sorted(row[0] for row in await linear.sql("SELECT repo FROM scope")) == ["CORE", "OPS"]


async def test_two_teams_swap_their_keys(linear):
    seed(linear.simulator, 2, title="Was RIG")
    seed(linear.simulator, 3, scope=1, title="Was OPS")
    await linear.sync()
    for old, new in (("RIG", "TMP"), ("OPS", "RIG"), ("TMP", "OPS")):
        linear.simulator.rename_scope(old, new)
    await linear.sync()
    assert await equals_provider(linear)
    assert (await linear.issue("RIG-1"))["title"] == "Was OPS"


async def test_a_new_id_at_a_taken_coordinate_takes_it_over(linear):
    seed(linear.simulator, 1, title="Old")
    await linear.sync()
    old = await linear.issue("RIG-1")
    linear.simulator.remove_scope("RIG")
    linear.simulator.add_scope("RIG")
    seed(linear.simulator, 1, title="New")

    await linear.sync()

    assert await equals_provider(linear)
    assert (await linear.issue("RIG-1"))["id"] != old["id"]
    assert (await linear.issue(old["id"]))["state"] == "ARCHIVED"


async def test_a_scope_is_missing_after_two_audits(rig):
    seed(rig.simulator, 2)
    await rig.sync()
    rig.simulator.remove_scope(rig.simulator.scope_names[0])

    await rig.sync()
    await rig.sync(full=True)
    assert len(await rig.board()) == 2
    await rig.sync(full=True)
    assert await rig.board() == {}
    assert not await rig.sql("SELECT FROM item WHERE title <> key OR body <> ''")
    found = await rig.query(
        '{ issues(filter: {search: "Issue"}, states: ARCHIVED) { nodes { key } } }'
    )
    assert found["issues"]["nodes"] == []


async def test_what_was_gone_before_an_upgrade_loses_its_text_and_is_read_only_once(rig):
    [issue] = seed(rig.simulator, 1)
    key = rig.simulator.key_of(issue)
    await rig.sync()
    rig.simulator.delete_issue(issue)
    await rig.sync(full=True)
    await rig.sql(
        "UPDATE item SET erased = false, title = 'Hush', body = 'Hush', selection = selection - 1"
    )

    await rig.sync()
    assert await rig.issue(key, "title body") == {"title": key, "body": ""}
    rig.simulator.calls.clear()
    await rig.sync()
    assert rig.simulator.count("read") == 0


async def test_the_audit_finds_an_item_that_a_listing_showed_too_late(rig):
    await rig.sync()
    seed(rig.simulator, 1)
    await rig.sync()
    assert await rig.board() == {}
    await rig.sync(full=True)
    assert len(await rig.board()) == 1


async def test_the_audit_comes_by_itself_once_a_day(linear):
    [issue] = seed(linear.simulator, 1)
    await linear.sync()
    linear.simulator.delete_issue(issue)
    await linear.sql("UPDATE scope SET last_audit_at = now() - interval '25 hours'")
    await linear.sync()
    assert await linear.board() == {}


async def test_verify_lists_the_differences_and_changes_nothing(rig):
    provider = rig.simulator
    deleted, edited, _ = seed(provider, 3)
    await rig.sync()
    assert not any(outcome.differences for outcome in await OnePass(rig.worker).verify())
    keys = [provider.key_of(deleted), provider.key_of(edited)]
    keys.append(provider.key_of(provider.create_issue(provider.scope_names[0])))
    provider.delete_issue(deleted)
    provider.edit_issue(edited, title="Edited")
    before = await revision(rig), await rig.sql("SELECT * FROM item ORDER BY key")

    found = [each for outcome in await OnePass(rig.worker).verify() for each in outcome.differences]

    assert [(each.key, each.kind) for each in found] == list(
        zip(keys, ["extra", "different", "missing"], strict=True)
    )
    assert "title" in found[1].detail
    assert (await revision(rig), await rig.sql("SELECT * FROM item ORDER BY key")) == before


async def test_a_disabled_scopes_cards_leave_and_return_to_their_lanes(linear):
    seed(linear.simulator, 2, progress="started")
    await linear.sync()
    board = await linear.board()
    await linear.connector.scopes.set_enabled("RIG", enabled=False)
    assert await linear.board() == {}

    assert await linear.worker.context.mirror.scopes.insert_missing([ScopeName("RIG")]) == {}
    assert not (await scope_row(linear))["enabled"], "a flag changes no existing row"
    await linear.connector.scopes.set_enabled("RIG", enabled=True)
    assert await linear.board() == board
