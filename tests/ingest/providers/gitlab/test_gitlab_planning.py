"""Iterations, weights, statuses in a history, and checks for conflicts at GitLab."""

from datetime import UTC, date, datetime, timedelta

import pytest
from aiohttp import web

from ingest.providers.gitlab.history import ACTIVITY, Activity, history_of
from ingest.providers.gitlab.pulls.conflict_checks import PROJECTS_A_SWEEP
from model.items.item import Cycle, History, Stage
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


async def test_a_finished_issue_started_when_it_was_first_in_progress(rig):
    gitlab, now = rig.simulator, datetime.now(UTC).replace(microsecond=0)
    issue, unstarted = (
        gitlab.create_issue(gitlab.scope_names[0], at=now - timedelta(days=1)) for _ in range(2)
    )
    for hours, status in ((9, "In progress"), (7, "To do"), (5, "In progress"), (3, "Done")):
        gitlab.skew = -timedelta(hours=hours)
        gitlab.set_status(issue, status)
    gitlab.set_status(unstarted, "Done")
    assert round((now - (await snapshot(rig, issue)).started_at) / timedelta(hours=1)) == 9
    assert (await snapshot(rig, unstarted)).started_at is None


def with_notes(*bodies, cut=False):
    notes = [
        {"body": body, "createdAt": f"2031-03-0{day}T00:00:00Z"}
        for day, body in enumerate(bodies, 1)
    ]
    activity = Activity(notes, not cut, {"~1": "bug", "~2": "blocked"})
    return {"updated_at": "2031-04-01T00:00:00Z", ACTIVITY: activity}


@pytest.mark.parametrize(
    ("note", "change"),
    [
        ("assigned to @a, @b, and @c", [3]),
        ("unassigned @a and @b", [-2]),
        ("assigned to @a and @b and unassigned @c", [1]),
        ("assigned to @a and unassigned @b", []),
        ("changed title from **assigned to @a** to **b**", []),
        ("added ~1 ~2 labels", ["+blocked +bug"]),
        ("added ~1 + 2 deleted labels and removed ~2 label", ["+bug -blocked"]),
        ("added ~1 scoped label and automatically removed ~2 label", ["+bug -blocked"]),
        ("removed 1 deleted label", []),
        ("added #3 as child task", []),
        ("closed", [Stage.OPEN]),
        ("closed with merge request !4", [Stage.OPEN]),
        ("closed via commit 1a2b3c4d", [Stage.OPEN]),
        ("automatically closed this incident because the alert resolved", [Stage.OPEN]),
        ("reopened", [Stage.COMPLETED]),
    ],
)
def test_a_note_says_what_changed(note, change):
    history = history_of(with_notes(note), Stage.OPEN)
    assert (steps(history), history.complete) == (change, True)


def test_a_history_goes_back_no_further_than_the_notes_that_were_read():
    history = history_of(with_notes("mentioned in !1", "assigned to @a", cut=True), Stage.OPEN)
    assert (steps(history), history.complete) == ([1], False)


@pytest.mark.parametrize("label", ["~3", "orbit/site~1"])
def test_a_history_begins_after_a_label_whose_name_is_unknown(label):
    issue = with_notes("assigned to @a", f"added {label} label", "added ~2 label")
    history = history_of(issue, Stage.OPEN)
    assert (steps(history), history.complete) == (["+blocked"], False)


def test_started_work_whose_start_no_note_tells_has_an_incomplete_history():
    assert not history_of(with_notes(), Stage.STARTED).complete


def relabelled(gitlab, count):
    issues = seed(gitlab, count, labels=["triage"])
    for issue in issues:
        gitlab.edit_issue(issue, labels=["blocked"])
    return issues


def label_listings(gitlab):
    return sum(call.name.endswith("labels") for call in gitlab.calls)


@pytest.mark.parametrize("version", [(19, 6), (17, 0)])
async def test_histories_cost_requests_by_the_page(rig, version):
    gitlab = rig.simulator
    gitlab.instance.version = version
    issues = seed(gitlab, 100, labels=["triage"])
    await rig.sync()
    gitlab.calls.clear()
    await rig.sync(full=True)
    without_histories = len(gitlab.calls)
    for issue in issues:
        gitlab.edit_issue(issue, labels=["blocked"], at=gitlab.now() - timedelta(minutes=30))
    await rig.sync(full=True)
    gitlab.calls.clear()

    await rig.sync(full=True)

    assert len(gitlab.calls) == without_histories + 2
    lengths = await rig.sql("SELECT jsonb_array_length(history -> 'transitions') FROM item")
    assert [length for [length] in lengths] == [2] * 100


async def test_labels_are_listed_only_for_a_name_that_no_issue_has_given(rig):
    gitlab = rig.simulator
    [issue] = seed(gitlab, 1)
    gitlab.edit_issue(issue, labels=["blocked"])
    assert steps((await snapshot(rig, issue)).history) == ["+blocked"]
    assert label_listings(gitlab) == 0

    gitlab.issue(issue).project.labels.update("acdxyz")
    gitlab.page_cap = 2
    for other in relabelled(gitlab, 2):
        assert steps((await snapshot(rig, other)).history) == ["+triage", "+blocked -triage"]
    assert label_listings(gitlab) == 3


async def test_a_deleted_label_is_no_part_of_a_history(rig):
    [issue] = relabelled(rig.simulator, 1)
    rig.simulator.issue(issue).project.labels.remove("triage")
    history = (await snapshot(rig, issue)).history
    assert (steps(history), history.complete) == (["+blocked"], True)


async def test_labels_that_may_not_be_listed_are_asked_for_once(rig):
    async def refuse(call):
        refusal = web.json_response({"message": "403 Forbidden"}, status=403)
        return refusal if call.name.endswith("labels") else None

    rig.simulator.before = refuse
    for issue in relabelled(rig.simulator, 2):
        assert (await snapshot(rig, issue)).history == History((), complete=False)
    assert label_listings(rig.simulator) == 1


async def test_a_long_activity_is_read_from_its_end_where_gitlab_can_sort_it(rig):
    gitlab = rig.simulator
    [long], [short] = seed(gitlab, 1), relabelled(gitlab, 1)
    for turn in range(101):
        gitlab.edit_issue(long, title=f"Title {turn}")
    gitlab.edit_issue(long, labels=["blocked"])
    history = (await snapshot(rig, long)).history
    assert (steps(history), history.complete) == (["+blocked"], False)

    gitlab.instance.version = (18, 3)
    assert (await snapshot(rig, long)).history is None
    assert steps((await snapshot(rig, short)).history) == ["+triage", "+blocked -triage"]


async def test_an_issue_whose_activity_fails_is_stored_without_a_history(rig):
    failing, other = relabelled(rig.simulator, 2)
    rig.simulator.issue(failing).failing.add("discussions")
    assert await rig.sync() == {}
    assert await stored(rig, failing, "history") is None
    assert (await stored(rig, other, "history"))["complete"]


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
