from datetime import UTC, datetime, timedelta

import pytest

from ingest.providers.linear.translate import snapshot_from
from model.items.item import History, Stage, Status, Transition
from model.items.keys import Handle, ScopeName
from model.sync.walk import Position, Window
from tests.ingest.steps import seed, sweep

UNKNOWN = History((), complete=False)


def day(number, **more):
    return datetime(2026, 3, number, tzinfo=UTC) + timedelta(**more)


def status(linear, name):
    return Status(**linear.workspace.teams["RIG"].states[name])


async def snapshots(source, ids):
    items = (await source.read(list(map(Handle, ids)))).items
    return {each.provider_id: each for each in map(snapshot_from, items)}


async def history(source, id):
    return (await snapshots(source, [id]))[id].history


async def listed(source):
    scope = await source.find_scope(ScopeName("RIG"))
    page = await source.page(scope, "issues", Window(None), Position(), source.page_size)
    return {each.provider_id: each for each in map(snapshot_from, page.items)}


def churned(linear, edits):
    id = linear.create_issue("RIG", at=day(1))
    for number in range(edits):
        if number % 3:
            linear.set_priority(id, number % 4, day(2, hours=number))
        else:
            linear.set_state(id, ("Blocked", "Todo")[number % 2], day(2, hours=number))
    return id


async def test_changes_of_state_and_labels_are_listed_oldest_first_until_it_closes(linear, source):
    id = linear.create_issue("RIG", labels=["old"], at=day(1))
    linear.set_state(id, "In Progress", day(2))
    linear.edit_issue(id, title="No lane depends on this", at=day(3))
    linear.edit_issue(id, labels=["b", "a"], at=day(4))
    linear.rename_label("b", "c")

    assert await history(source, id) == History(
        (
            Transition(at=day(2), from_stage=Stage.UNSTARTED, from_status=status(linear, "Todo")),
            Transition(at=day(4), labels_added=("a", "c"), labels_removed=("old",)),
        ),
        complete=True,
    )
    linear.set_state(id, "Done")
    assert await history(source, id) is None


async def test_a_group_of_edits_is_one_transition_without_what_it_undid(linear, source):
    linear.groups_history_for = timedelta(minutes=5)
    id = linear.create_issue("RIG", at=day(1))
    linear.edit_issue(id, progress="started", labels=["oops"], at=day(2))
    linear.edit_issue(id, labels=[], at=day(2, minutes=1))
    linear.set_state(id, "In Review", day(2, minutes=2))
    linear.set_state(id, "Blocked", day(3))
    linear.set_state(id, "In Review", day(3, minutes=1))

    assert (await history(source, id)).transitions == (
        Transition(at=day(2), from_stage=Stage.UNSTARTED, from_status=status(linear, "Todo")),
    )


async def test_a_move_in_the_first_minutes_is_part_of_the_creation(linear, source):
    linear.keeps_early_history = False
    id = linear.create_issue("RIG", at=day(1))
    linear.set_state(id, "In Progress", day(1, minutes=2))
    assert await history(source, id) == History((), complete=True)


async def test_a_move_from_a_deleted_state_keeps_its_time(linear, source):
    id = linear.create_issue("RIG", at=day(1))
    linear.set_state(id, "In Progress", day(2))
    linear.issue(id).history[0]["fromState"] = None
    [moved] = (await history(source, id)).transitions
    assert (moved.at, moved.from_stage) == (day(2), Stage.UNKNOWN)


@pytest.mark.parametrize("earlier", [[], ["Backlog"]], ids=["first move", "later move"])
async def test_a_history_that_lacks_the_last_move_says_nothing(linear, source, earlier):
    id = linear.create_issue("RIG", at=day(1))
    for name in earlier:
        linear.set_state(id, name, day(2))
    linear.hold_history()
    linear.set_state(id, "In Progress", day(3))
    assert await history(source, id) == UNKNOWN
    linear.release_history()
    assert (await history(source, id)).transitions[-1].at == day(3)


async def test_an_entry_that_missed_a_sweep_by_seconds_is_read_by_the_next(rig):
    linear = rig.simulator
    [id] = seed(linear, 1)
    await rig.sync()
    linear.hold_history()
    linear.edit_issue(id, labels=["blocked"], at=linear.now() - timedelta(seconds=4))
    await sweep(rig)
    linear.release_history()
    await sweep(rig)
    [row] = await rig.sql("SELECT history #>> '{transitions,0,labels_added,0}' FROM item")
    assert row[0] == "blocked"


async def test_a_page_and_reads_of_any_size_give_equal_snapshots(linear, source):
    ids = [churned(linear, edits) for edits in (0, 1, 2, 10, 11, 50, 51, 90)]

    by_page = await listed(source)

    assert await snapshots(source, ids) == by_page
    for id in ids:
        linear.calls.clear()
        assert (await snapshots(source, [id]), len(linear.calls)) == ({id: by_page[id]}, 1)
    assert [by_page[id].history.complete for id in ids] == [True] * 6 + [False] * 2


@pytest.mark.parametrize(
    ("edits", "closed", "requests", "points"),
    [(11, True, 1, 9_500), (10, False, 2, 16_900), (11, False, 7, 53_300)],
)
async def test_what_a_full_page_costs(linear, source, edits, closed, requests, points):
    for id in [churned(linear, edits) for _ in range(source.page_size)]:
        if closed:
            linear.set_state(id, "Done")
    assert len(await listed(source)) == source.page_size
    # One more request finds the team.
    assert len(linear.calls) == requests + 1
    assert linear.points_spent <= points


@pytest.mark.parametrize("count", [5, 6, 70, 71])
async def test_no_size_of_read_is_too_complex(linear, source, count):
    assert len(await snapshots(source, seed(linear, count))) == count


async def test_the_gate_keeps_within_a_spent_budget_of_points(linear, source):
    ids = seed(linear, 1)
    linear.points_per_hour, linear.points_left = 30_000_000, 800
    for _ in range(5):
        await snapshots(source, ids)
    assert (linear.refused_for_budget, len(linear.calls)) == (0, 5)
