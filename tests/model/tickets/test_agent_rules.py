from dataclasses import replace
from datetime import timedelta

import pytest

from model.agents import hand_back
from model.agents.agent import StateName, StateRole
from model.outbox.entry import LONGEST_COMMENT, WriteBack, WriteBackKind
from model.tickets.authority import Approval
from model.tickets.edits import Move
from model.tickets.snapshot import is_stale
from model.tickets.ticket import Blocker
from model.tickets.trigger import Action, trigger
from tests.model.tickets.builders import (
    ASKED,
    BOT,
    DANA,
    GUEST,
    HELD,
    KEY,
    LATER,
    NOBODY,
    POLICY,
    comment,
    event,
    judge,
    status,
    ticket,
)

BLOCKED = {"blockers": (Blocker("b", "RIG-2"),)}


TRIGGERS = {
    "in progress": (ticket(), Action.RUN),
    "in progress, in any case": (ticket(" in progress"), Action.RUN),
    "in progress despite a blocker": (ticket(**BLOCKED), Action.RUN),
    "todo, asked for": (ticket("Todo", ("Waiting:Agent",)), Action.RUN),
    "todo, asked for, blocked": (ticket("Todo", ASKED, **BLOCKED), Action.WAIT),
    "plain todo": (ticket("Todo"), Action.LEAVE),
    "in progress, waiting on a person": (ticket(labels=HELD), Action.LEAVE),
    "both labels": (ticket("Todo", ASKED + HELD), Action.LEAVE),
    **{n: (ticket(n, ASKED), Action.LEAVE) for n in ("Blocked", "In Review", "QA", "Backlog")},
    "closed": (ticket(closed=True), Action.STOP),
    "somebody else's": (ticket(holders=frozenset({"dana@example.com"})), Action.STOP),
}


@pytest.mark.parametrize("row", TRIGGERS)
def test_the_trigger_table(row):
    given, action = TRIGGERS[row]
    assert trigger(given, POLICY, Approval()).action is action


def test_a_teams_own_status_names_beat_the_general_ones():
    names = (
        StateName("rig", StateRole.IN_PROGRESS, "Doing"),
        StateName(None, StateRole.IN_PROGRESS, "Active"),
    )
    policy = replace(POLICY, states=names)
    assert [
        (team, name)
        for team in ("RIG", "OPS")
        for name in ("Doing", "Active", "In Progress")
        if trigger(ticket(name, team_key=team), policy, Approval()).action is Action.RUN
    ] == [("RIG", "Doing"), ("OPS", "Active")]


@pytest.mark.parametrize(
    ("creator", "action"),
    [(DANA, Action.RUN), (KEY, Action.LEAVE), (GUEST, Action.LEAVE), (NOBODY, Action.LEAVE)],
)
def test_only_the_requesters_tickets_run_even_when_requeued(creator, action):
    policy = replace(POLICY, requesters=frozenset({"Dana@example.com"}))
    assert (
        trigger(ticket(creator=creator), policy, Approval(at=LATER), requeued=True).action is action
    )


def watched(given, before=None, **known):
    return judge(given, before, **known).watch


def info(minute=1, by=DANA):
    return ticket(comments=(comment(by, minute, id="new"),))


def moved(state, by, **fields):
    return ticket(state, history=(event(by, 1, state_id=state),), **fields)


START = {"own_moves": [Move("In Progress", remove=ASKED)]}
PULLED = moved("In Progress", BOT)
NEW = {"has_had_job": False}
CHANGES = {
    "nothing but the time": (ticket(), ticket(updated_at=LATER), {}, False),
    "an edit": (ticket(), ticket(description="More"), {}, True),
    "a label": (ticket(), ticket(labels=("bug",)), {}, True),
    "a comment": (ticket(), info(), {}, True),
    "the same comment": (info(), info(), {}, False),
    "an edited comment": (info(minute=0), info(), {}, True),
    "our comment": (ticket(), info(), {"own_comments": ["new"]}, False),
    "a bot's comment": (ticket(), info(by=BOT), {}, False),
    "our move": (ticket("Todo", ASKED), ticket(), START, False),
    "our move, not yet made": (ticket("Todo", ASKED), ticket("Todo", ASKED), START, False),
    "our move and an edit": (ticket("Todo", ASKED), ticket(title="New"), START, True),
    "a person's move": (ticket("In Review"), ticket(), {}, True),
    "a person's answer": (ticket(labels=HELD), ticket(), {}, True),
    "an integration's pull back": (ticket("In Review"), PULLED, {}, False),
    "an integration's first move": (ticket("Todo"), PULLED, NEW, False),
    "a first move that names nobody": (ticket("Todo"), moved("In Progress", NOBODY), NEW, True),
    "a pull back that names nobody": (ticket("In Review"), moved("In Progress", NOBODY), {}, False),
    "a blocker closes": (ticket("Todo", ASKED, **BLOCKED), ticket("Todo", ASKED), {}, True),
    "older than the baseline": (None, ticket(), {}, False),
    "newer than the baseline": (None, ticket(updated_at=LATER), {}, True),
    "commented since the baseline": (None, info(), {}, True),
    "during the first sweep": (ticket("Todo"), ticket(), {"baseline": None}, False),
}


@pytest.mark.parametrize("row", CHANGES)
def test_what_is_owed_a_run(row):
    before, after, known, needs_run = CHANGES[row]
    served = before and replace(watched(before), needs_run=False)
    assert watched(after, served, **known).needs_run is needs_run


def test_an_older_read_is_stale_by_the_trackers_time_and_then_by_ours():
    before = watched(ticket(updated_at=LATER))
    assert is_stale(before, ticket(), before.read_number + 1)
    assert is_stale(before, ticket(updated_at=LATER), before.read_number - 1)
    assert not is_stale(before, ticket(updated_at=LATER + timedelta(seconds=1)), 0)


def write(aim, **fields):
    usual = {"id": None, "handle": None, "actor": "Ryo", "state_id": "Todo", "requeued": False}
    return WriteBack(kind=WriteBackKind.MOVE, text=aim, **usual | fields)


READY = Move(add=HELD, remove=ASKED, comment="🤖 Ryo: Ready for review")


@pytest.mark.parametrize(
    ("aim", "states", "completes", "move"),
    [
        ("review", ["Review", "Done"], "", Move("Review")),
        ("review", ["QA"], "", READY),
        ("done", ["In Review", "Done"], "OPS", Move("In Review")),
        ("done", ["In Review", "Done"], "*", Move("Done")),
        ("done", [], "*", READY),
        ("blocked", ["In Review"], "", Move(add=HELD, remove=ASKED)),
        ("in_progress", ["In Progress"], "", Move(remove=ASKED)),
    ],
)
def test_where_a_ticket_goes(aim, states, completes, move):
    policy = replace(POLICY, completes=frozenset({completes}))
    found = hand_back.move_for(write(aim), ticket(labels=ASKED), list(map(status, states)), policy)
    assert found == move


@pytest.mark.parametrize(
    ("aim", "now", "stands"),
    [
        ("review", ticket("Todo"), True),
        ("review", ticket(), True),
        ("review", ticket("Backlog"), False),
        ("review", ticket(holders=frozenset()), False),
        ("blocked", moved("In Review", BOT), True),
        ("blocked", moved("Done", BOT, closed=True), False),
        ("in_progress", moved("In Review", BOT), False),
    ],
)
def test_a_move_gives_way_to_a_person(aim, now, stands):
    assert (hand_back.overruled(write(aim), now, POLICY) is None) is stands


def test_a_long_reason_does_not_push_out_what_is_needed():
    note, _ = hand_back.blocked("Ryo", ["why " * 50_000], ["A key\nor a token"], POLICY)
    assert len(note.text) <= LONGEST_COMMENT
    assert note.text.endswith(
        "Needed to continue:\n- A key\n  or a token\n\n"
        "Ryo continues when a member of the workspace comments here."
    )


@pytest.mark.parametrize(("by", "removed"), [(KEY, HELD), (DANA, ())])
def test_a_start_removes_the_hand_backs_label_and_not_a_persons(by, removed):
    now = ticket(labels=HELD, history=(event(by, 1, added=HELD),))
    assert hand_back.move_for(write("in_progress"), now, [], POLICY) == Move(remove=removed)
