from dataclasses import replace
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest

from model.board.card import CardFacts, IssueState, Observation, StatusRule
from model.board.cycles import is_current, next_turn
from model.board.resolution import BoardTerms, card_of
from model.items.item import Cycle, History, Priority, Stage, Status, Transition
from model.items.keys import Provider

TODO, DOING = Status("1", "Todo", "unstarted"), Status("2", "Doing", "started")
TESTING = Status("3", "Testing", "started")


def day(number):
    return datetime(2026, 3, 1, tzinfo=UTC) + timedelta(days=number)


def moved(number, status):
    stage = Stage.UNSTARTED if status is TODO else Stage.STARTED
    return Transition(at=day(number), from_status=status, from_stage=stage)


def labelled(number, added=(), removed=()):
    return Transition(at=day(number), labels_added=added, labels_removed=removed)


def issue(*transitions, complete=True, opened=(), assignees=0, **seen):
    usual = {"stage": Stage.STARTED, "status": DOING} if "stage" not in seen else {}
    return CardFacts(
        id=uuid4(),
        key="RIG-1",
        seen=Observation(
            provider=Provider.LINEAR,
            repo="RIG",
            assigned=assignees > 0,
            closing_drafts=(False,) * len(opened),
            **usual | seen,
        ),
        priority=Priority.NONE,
        created_at=day(0),
        updated_at=day(20),
        assignees=(),
        assignee_count=assignees,
        history=History(transitions, complete),
        closing_opened=opened,
        claimed_agent=None,
        job_agent=None,
        team=None,
        stored=None,
    )


def card(item, *, rules=(), now=25, news=True, move=None):
    return card_of(BoardTerms(rules, day(now), timedelta(days=30), news), item, move)


@pytest.mark.parametrize(
    ("item", "since"),
    [
        (issue(), 0),
        (issue(complete=False), None),
        (replace(issue(), history=None), None),
        (issue(moved(3, TODO)), 3),
        # Two statuses of one lane are one stay.
        (issue(moved(3, TODO), moved(5, TESTING)), 3),
        (issue(moved(5, TESTING), complete=False), None),
        (issue(moved(3, TODO), labelled(8, ["bug"]), labels=("bug",)), 3),
        (issue(moved(3, TODO), labelled(8, ["Blocked"]), labels=("blocked",)), 8),
        (issue(moved(3, TODO), labelled(8, ["blocked"]), labelled(9, removed=["blocked"])), 9),
        (
            issue(
                labelled(2, ["review"]),
                labelled(6, removed=["review"]),
                labelled(6, ["in review"]),
                stage=Stage.OPEN,
                labels=("in review",),
            ),
            2,
        ),
        (
            issue(
                *(Transition(at=day(number), assignees_added=1) for number in (4, 7)),
                stage=Stage.OPEN,
                assignees=2,
            ),
            4,
        ),
        (issue(stage=Stage.OPEN, opened=(day(9), day(6))), 6),
        (issue(stage=Stage.COMPLETED, closed_at=day(11)), 11),
    ],
)
def test_the_history_says_since_when(item, since):
    assert card(item).in_lane_since == (None if since is None else day(since))


def test_a_move_that_no_history_has_counts_from_when_it_was_seen():
    reviewed = issue(stage=Stage.OPEN, opened=(day(6),))
    abandoned = replace(issue(stage=Stage.OPEN), stored=card(reviewed))
    fell_back = card(abandoned, now=22)
    assert (fell_back.lane, fell_back.in_lane_since) == ("BACKLOG", day(22))
    assert card(replace(abandoned, stored=fell_back), now=29, news=False) == fell_back


def test_a_move_that_is_read_late_has_the_providers_time():
    before = card(issue(stage=Stage.UNSTARTED, status=TODO))
    assert card(replace(issue(moved(3, TODO)), stored=before)).in_lane_since == day(3)


def test_a_new_rule_moves_no_issue_in_time_and_a_local_move_does():
    item = issue(moved(3, TODO))
    item = replace(item, stored=card(item))
    rule = StatusRule(IssueState.IN_REVIEW, status_name="Doing")
    assert card(item, rules=[rule], news=False).in_lane_since == day(3)
    held = card(item, now=24, move=IssueState.BLOCKED)
    assert card(replace(item, stored=held)).in_lane_since == day(24)


@pytest.mark.parametrize(
    ("cycle", "current", "turn"),
    [
        (Cycle("a", day(0), day(14)), True, day(14)),
        (Cycle("a", day(11), day(25)), False, day(11)),
        (Cycle("a", day(0), day(10)), False, None),
        (Cycle("a sprint that runs late", day(0), day(5), active=True), True, None),
        (Cycle("closed early", day(0), day(14), active=False), False, None),
        (Cycle("a milestone", None, day(20)), True, day(20)),
        (Cycle("a far milestone", None, day(60)), False, day(46)),
        (Cycle("undated"), False, None),
        (Cycle("a typing error", None, datetime(1, 1, 2, tzinfo=UTC)), False, None),
    ],
)
def test_which_cycle_is_current(cycle, current, turn):
    assert (is_current(cycle, day(10)), next_turn(cycle, day(10))) == (current, turn)
