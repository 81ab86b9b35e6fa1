"""Worked cases, over three weeks that begin at the hours 0, 168 and 336."""

import pytest

from tests.figures.steps import DAY, MONDAY, at, behind, figure, left_to_measure
from tests.model.services.teams.steps import edit, start

DURATIONS = "{ count p50Hours p85Hours }"
NONE = (0, None, None)


async def series(rig, name, field="flowByWeek", **arguments):
    rows = await figure(rig, field, f"{name} {DURATIONS}", **arguments)
    return [pytest.approx(tuple(row[name].values())) for row in rows]


async def test_throughput_cycle_time_and_work_in_progress(rig, linear, github):
    lives = [(0, 10, "done"), (100, 130, "done"), (68, 168, "done"), (148, 400, "cancelled")]
    for began, ended, progress in lives:
        with at(began, linear):
            issue = linear.create_issue("RIG", progress="started")
        with at(ended, linear):
            linear.edit_issue(issue, progress=progress)
    with at(304, linear, github):
        linear.create_issue("OPS", progress="started")
        linear.edit_issue(linear.create_issue("OPS", progress="started"), progress="backlog")
        labelled = github.create_issue("acme/web")
    with at(404, github):
        github.edit_issue(labelled, labels=["in progress"])
    await start(rig)

    assert await series(rig, "cycleTime") == [(2, 20, 27), (1, 100, 100), NONE]
    assert await series(rig, "workInProgressAge") == [(2, 60, 88), (2, 110, 164.6), (2, 150, 185)]
    assert await series(rig, "workInProgressAge", team="OPS") == [NONE, (1, 32, 32), (1, 200, 200)]
    by_team = await figure(rig, "flowByTeam", "team { key } throughput workInProgress")
    assert [
        (row["team"] and row["team"]["key"], row["throughput"], row["workInProgress"])
        for row in by_team
        if row["throughput"] or row["workInProgress"]
    ] == [("OPS", 0, 1), ("RIG", 3, 0), (None, 0, 1)]

    first, *_ = await figure(rig, "flowByWeek", "since until")
    assert await behind(rig, "COMPLETED", **first) == ["RIG-1", "RIG-2"]
    assert await behind(rig, "IN_PROGRESS", **first) == ["RIG-3", "RIG-4"]
    assert await behind(rig, "IN_PROGRESS", noTeam=True) == ["acme/web#1"]
    # In Honolulu the second week begins ten hours later, after RIG-3 was completed.
    weeks = await figure(rig, "flowByWeek", "throughput", timeZone="pacific/honolulu ")
    assert [week["throughput"] for week in weeks] == [0, 3, 0, 0]
    [error] = (await rig.post('{ flowByWeek(timeZone: "../x") { until } }'))["errors"]
    assert "is no time zone" in error["message"]


async def test_the_wait_for_a_first_review_and_the_time_to_merge(rig, github):
    with at(0, github):
        asked, unasked, waiting, unreviewed = (github.open_pull("acme/web") for _ in range(4))
        github.open_pull("acme/web", draft=True)
    with at(4, github):
        github.request_review(asked, "lee")
        github.request_review(waiting, "lee")
        github.review(asked, "dana", "commented")
    with at(10, github):
        github.review(asked, "lee", "changes_requested")
        github.review(unasked, "lee", "approved")
        github.close_pull(unreviewed, merged=True)
    with at(200, github):
        github.review(asked, "lee", "approved")
        github.close_pull(asked, merged=True)
        github.close_pull(unasked, merged=False)
    await start(rig)

    assert await series(rig, "firstReviewWait") == [(2, 8, 9.4), NONE, NONE]
    assert await series(rig, "awaitingReview") == [(1, x, x) for x in (164, 332, 500)]
    assert await series(rig, "timeToMerge") == [(1, 10, 10), (1, 200, 200), NONE]
    assert await behind(rig, "FIRST_REVIEW") == ["acme/web#1", "acme/web#2"]
    assert await behind(rig, "AWAITING_REVIEW") == ["acme/web#3"]
    assert await behind(rig, "MERGED") == ["acme/web#1", "acme/web#4"]


async def test_a_week_is_partial_until_the_mirror_has_its_work_and_its_figures(rig, linear):
    linear.create_issue("RIG")
    await start(rig)
    await rig.sql("UPDATE scope SET finished_since = $1", MONDAY + 3 * DAY)
    assert [x["partial"] for x in await figure(rig, "flowByWeek", "partial")] == [
        True,
        False,
        False,
    ]
    await rig.sql("DELETE FROM item_figures")
    assert all(week["partial"] for week in await figure(rig, "flowByWeek", "partial"))


async def test_what_only_the_history_knows(rig, linear, github):
    with at(0, linear, github):
        reopened = linear.create_issue("RIG", progress="started")
        labelled, draft = github.create_issue("acme/web"), github.open_pull("acme/web", draft=True)
    with at(4, linear):
        linear.edit_issue(reopened, progress="done")
    await start(rig)
    with at(330, linear, github):
        linear.edit_issue(reopened, progress="started")
        github.edit_issue(labelled, labels=["in progress"])
        github.edit_pull(draft, draft=False)
    assert await rig.sync(full=True) == {}
    with at(340, linear, github):
        linear.edit_issue(reopened, progress="done")
        github.edit_issue(labelled, progress="done")
        github.review(draft, "lee", "approved")
    assert await rig.sync(full=True) == {}

    assert await series(rig, "workInProgressAge") == [NONE, (2, 6, 6), NONE]
    assert await series(rig, "awaitingReview") == [NONE, (1, 6, 6), NONE]
    assert await series(rig, "firstReviewWait") == [NONE, NONE, (1, 10, 10)]
    for ref, source, cycle_time, active in (
        ("RIG-1", "TRACKER", 340, 14),
        ("acme/web#1", "LANE", 10, 10),
    ):
        found = await rig.issue(
            ref, "figures { startSource cycleTimeHours efforts { activeHours } }"
        )
        assert list(found["figures"].values()) == [source, cycle_time, [{"activeHours": active}]]
    assert await left_to_measure(rig) == []


async def test_work_in_a_disabled_scope_was_in_progress_until_it_left_the_board(rig, linear):
    with at(0, linear):
        linear.create_issue("RIG", progress="started")
    await start(rig)
    await edit(rig, "setScope", provider="LINEAR", repo="RIG", enabled=False)
    assert [x["workInProgress"] for x in await figure(rig, "flowByWeek", "workInProgress")] == [
        1
    ] * 3
    assert await behind(rig, "IN_PROGRESS", until=None) == []
