"""Iterations, weights, statuses in a history, and checks for conflicts at GitLab."""

from datetime import UTC, date, datetime, timedelta

import pytest

from ingest.providers.gitlab.history import history_of
from ingest.providers.gitlab.pulls.conflict_checks import PROJECTS_A_SWEEP
from model.items.item import Cycle, Stage
from tests.ingest.snapshots import snapshot, steps, stored
from tests.ingest.steps import seed

MONDAY, SUNDAY = date(2031, 3, 3), date(2031, 3, 16)


@pytest.mark.parametrize(("title", "name"), [("Sprint 7",) * 2, ("", "2031-03-03 to 2031-03-16")])
async def test_an_iteration_comes_before_a_milestone_where_the_tier_has_it(rig, title, name):
    gitlab = rig.simulator
    [issue] = seed(gitlab, 1)
    gitlab.set_milestone(issue, "1.0")
    gitlab.set_iteration(issue, title, MONDAY, SUNDAY)
    gitlab.set_weight(issue, 0)
    read = await snapshot(rig, issue)
    dates = datetime(2031, 3, 3, tzinfo=UTC), datetime(2031, 3, 17, tzinfo=UTC)
    assert (read.cycle, read.estimate) == (Cycle(name, *dates), 0)

    gitlab.instance.paid = False
    read = await snapshot(rig, issue)
    assert (read.cycle, read.estimate) == (Cycle("1.0"), None)


async def test_a_history_has_the_changes_of_status(rig):
    gitlab = rig.simulator
    [issue] = seed(gitlab, 1)
    for status in ("In progress", "To do", "In progress"):
        gitlab.set_status(issue, status)
    history = (await snapshot(rig, issue)).history
    assert steps(history) == [Stage.OPEN, Stage.STARTED, Stage.OPEN]
    assert [it.from_status.name for it in history.transitions] == ["To do", "In progress", "To do"]
    assert history.complete


def with_notes(*bodies, cut=False):
    notes = [
        {"body": body, "createdAt": f"2031-03-0{day}T00:00:00Z"}
        for day, body in enumerate(bodies, 2)
    ]
    label = {"action": "add", "label": {"name": "bug"}, "created_at": "2031-03-01T00:00:00Z"}
    return {
        "updated_at": "2031-04-01T00:00:00Z",
        "system_notes": {"nodes": notes, "pageInfo": {"hasPreviousPage": cut}},
        "resource_label_events": [label, label | {"label": None}],
        "resource_state_events": [],
    }


@pytest.mark.parametrize(
    ("note", "change"),
    [
        ("assigned to @a, @b, and @c", [3]),
        ("unassigned @a and @b", [-2]),
        ("assigned to @a and @b and unassigned @c", [1]),
        ("assigned to @a and unassigned @b", []),
        ("changed title from **assigned to @a** to **b**", []),
    ],
)
def test_a_note_says_how_many_assignees_came_and_went(note, change):
    assert steps(history_of(with_notes(note), Stage.OPEN)) == ["+bug", *change]


def test_a_history_goes_back_no_further_than_the_notes_that_were_read():
    history = history_of(with_notes("mentioned in !1", "assigned to @a", cut=True), Stage.OPEN)
    assert (steps(history), history.complete) == ([1], False)


def test_started_work_whose_start_no_note_tells_has_an_incomplete_history():
    assert not history_of(with_notes(), Stage.STARTED).complete


async def test_an_issue_with_too_many_events_has_no_history_and_few_requests(rig):
    gitlab = rig.simulator
    [issue] = seed(gitlab, 1)
    gitlab.edit_issue(issue, labels=[*"abcdefghij"])
    gitlab.page_cap = 2
    assert (await snapshot(rig, issue)).history is None
    assert sum(call.name.endswith("label_events") for call in gitlab.calls) == 3


@pytest.mark.parametrize("restricted", [False, True])
async def test_projects_take_turns_to_be_checked_for_conflicts(rig_for, gitlab, restricted):
    scopes = [f"orbit/p{number}" for number in range(PROJECTS_A_SWEEP + 2)]
    for scope in scopes:
        gitlab.add_scope(scope)
    pulls = [gitlab.open_pull(scope, at=gitlab.now() - timedelta(hours=1)) for scope in scopes]
    rig = await rig_for(gitlab, scopes={"gitlab": scopes})
    await rig.sync()
    gitlab.instance.restricts_rechecks = restricted
    for pull in pulls:
        gitlab.set_conflict(pull, True)

    for found in (PROJECTS_A_SWEEP, len(pulls)):
        await rig.sync()
        assert sum([(await stored(rig, id, "pull"))["conflicting"] for id in pulls]) == found
