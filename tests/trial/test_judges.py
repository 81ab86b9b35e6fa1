"""The trial's own judges of lanes, teams and jobs tell what is wrong from what is right."""

from dataclasses import replace
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from tests.trial.jobs import judge_loss, judge_records, judge_runs
from tests.trial.ladder import Catalog, Claim, Subject
from tests.trial.lanes import Facts, LocalMove, Rule, lanes_allowed, ruled_lane
from tests.trial.runners import Run
from tests.trial.tickets import Act

TODO = Facts("linear", 0, "Todo", ("bug",), "TODO")
STARTED = replace(TODO, status="In Progress", lane="IN_PROGRESS")
WEB = ("github", 0)
JUNE, JULY = datetime(2030, 6, 1, tzinfo=UTC), datetime(2030, 7, 1, tzinfo=UTC)


def test_the_narrowest_rule_decides_and_only_a_status_outranks_closing():
    rules = [Rule("QUEUED", label="bug"), Rule("BACKLOG", "linear", 0, label="bug")]
    assert ruled_lane(TODO, rules) == "BACKLOG"
    assert ruled_lane(replace(TODO, scope=1), rules) == "QUEUED"
    cancelled = replace(TODO, status="Canceled", lane="DONE")
    assert ruled_lane(cancelled, rules) == "DONE"
    assert ruled_lane(cancelled, [Rule("BACKLOG", status="Canceled")]) == "BACKLOG"


@pytest.mark.parametrize(
    ("states", "sure", "allowed"),
    [
        ([TODO], True, {"BLOCKED"}),
        ([TODO, replace(TODO, labels=())], True, {"BLOCKED"}),
        ([TODO, STARTED], True, {"IN_PROGRESS"}),
        ([TODO, STARTED, TODO], True, {"BLOCKED", "TODO"}),
        ([TODO], False, {"BLOCKED", "TODO"}),
    ],
)
def test_a_local_move_holds_until_a_real_change(states, sure, allowed):
    assert lanes_allowed(states[-1], [], [LocalMove("BLOCKED", sure, 1, states, [[]])]) == allowed


@pytest.mark.parametrize(("closed_at", "team"), [(None, "NEW"), (JUNE, "OLD"), (JULY, "NEW")])
def test_finished_work_keeps_the_team_of_its_day(closed_at, team):
    old = Claim("OLD", "REPO_OWNERSHIP", "scope", WEB, until=JULY)
    catalog = Catalog([old, replace(old, team="NEW", since=JULY, until=None)], [], {}, set(), {})
    [(_, first)] = catalog.outcomes(Subject(WEB, "acme/web", False, (), closed_at))
    assert first == {("REPO_OWNERSHIP", team)}


def run(name, at, outcome="REVIEW", held=0.5):
    return Run(name, at - 0.1, at, at + held, True, True, outcome, True, at + held)


@pytest.mark.parametrize(
    ("acts", "runs", "said"),
    [
        ([("give", 0)], [run("a", 1, "FAILED"), run("b", 2)], []),
        ([("give", 0), ("comment", 1.2)], [run("a", 1), run("b", 2)], []),
        ([("give", 0)], [run("a", 1), run("b", 2)], ["got b with no cause"]),
        ([("give", 0), ("comment", 0.5)], [run("a", 1), run("b", 2)], ["got b with no cause"]),
        ([("give", 0)], [run("a", 1, "FAILED", 2), run("b", 2)], ["had a and b at once"]),
        ([("give", 0), ("take", 0.5)], [run("a", 1)], ["got a after it was taken away"]),
        (
            [("give", 0), ("take", 1.92)],
            [run("a", 1, "RELEASED", 0.95), run("b", 2)],
            ["got b after it was taken away"],
        ),
        ([("give", 0), ("take", 0.95)], [run("a", 1)], []),
    ],
)
def test_each_run_is_alone_and_has_a_cause(acts, runs, said):
    assert list(judge_runs(runs, [Act(*each) for each in acts])) == said


@pytest.mark.parametrize(
    ("outcome", "comments", "is_right"),
    [
        ("REVIEW", ["Kai: a-run"], True),
        ("REVIEW", [], False),
        ("REVIEW", ["Kai: a-run"] * 2, False),
        ("EXPIRED", ["Kai: a-run"], False),
    ],
)
def test_an_accepted_report_is_on_record_and_on_the_ticket_once(outcome, comments, is_right):
    attempt = {"directory": "a-run", "claimedAt": "1", "endedAt": "2", "outcome": outcome}
    jobs = [{"history": [attempt], "writeBacks": []}]
    assert any(judge_records([run("a-run", 1)], jobs, comments)) is not is_right


@pytest.mark.parametrize(("ended_at", "overlaps"), [("2", False), ("4", True), (None, True)])
def test_attempts_on_record_may_not_overlap_even_in_two_jobs(ended_at, overlaps):
    attempts = [{"claimedAt": "3", "endedAt": "5"}, {"claimedAt": "1", "endedAt": ended_at}]
    jobs = [{"history": [each], "writeBacks": []} for each in attempts]
    assert list(judge_records([], jobs, [])) == ["has two attempts on record at once"] * overlaps


@pytest.mark.parametrize(
    ("awaits_work", "status", "written", "is_lost"),
    [
        (False, "DONE", "SENT", False),
        (True, "DONE", "REFUSED", False),
        (True, "DONE", "SENT", True),
        (True, "CANCELLED", "REFUSED", True),
        (False, "CANCELLED", "SENT", True),
    ],
)
def test_a_ticket_that_was_handed_over_is_worked_on(awaits_work, status, written, is_lost):
    ticket = SimpleNamespace(awaits_work=awaits_work, is_agents=True, acts=[Act("give", 0)])
    jobs = [{"status": status, "writeBacks": [{"status": written}]}]
    assert any(judge_loss(ticket, jobs)) is is_lost
