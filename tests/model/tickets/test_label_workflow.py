from dataclasses import replace
from datetime import timedelta

import pytest

from model.agents import hand_back
from model.agents.agent import StateName, StateRole
from model.items.keys import Provider
from model.outbox.entry import WriteBack, WriteBackKind
from model.outbox.moves import edit_for
from model.tickets.edits import TicketEdit
from model.tickets.label_workflow import with_label_statuses
from model.tickets.trigger import Action
from tests.model.tickets.builders import DANA, KEY, POLICY, event, judge, ticket

ASK = "waiting:agent"
FORGE = replace(POLICY, has_statuses=False)


def labelled(*steps, policy=FORGE):
    """Each step adds a label, or with a leading minus removes one."""
    history, labels = [], []
    for minute, step in enumerate(steps, 1):
        name = step.removeprefix("-")
        labels = [*labels, name] if name == step else [x for x in labels if x != name]
        history.append(
            event(DANA, minute, **{"added" if name == step else "removed": [name.lower()]})
        )
    return with_label_statuses(ticket(labels=tuple(labels), history=tuple(history)), policy)


@pytest.mark.parametrize(
    ("steps", "status", "runs"),
    [
        ([], "Todo", False),
        ([ASK], "Todo", True),
        (["In Progress"], "in progress", True),
        (["in progress", ASK], "in progress", True),
        (["in progress", "blocked"], "blocked", False),
        (["in progress", "blocked", "-blocked"], "in progress", True),
        (["in review", "in progress"], "in progress", True),
        (["review"], "review", False),
        (["in review", ASK], "Todo", True),
        ([ASK, "blocked"], "blocked", False),
        ([ASK, "waiting:user"], "Todo", False),
    ],
)
def test_the_label_that_was_added_last_gives_the_status(steps, status, runs):
    read = labelled(*steps)
    action = judge(read, policy=FORGE).verdict.action
    assert (read.status.name, action is Action.RUN) == (status, runs)


def test_labels_that_the_history_does_not_explain_still_count():
    renamed = ticket(labels=("blocked",), history=(event(DANA, 1, added=["in progress"]),))
    assert with_label_statuses(renamed, FORGE).status.name == "blocked"


def test_a_swap_is_one_move_whichever_half_is_recorded_first():
    first = event(KEY, 2, removed=["in progress"])
    later = first.at + timedelta(seconds=1)
    second = replace(event(KEY, 2, added=["blocked"]), at=later, ended_at=later)
    history = (event(DANA, 1, added=["in progress"]), first, second)
    read = with_label_statuses(ticket(labels=("blocked",), history=history), FORGE)
    assert [each.from_status for each in read.history if each.state_id] == ["Todo", "in progress"]


@pytest.mark.parametrize(
    ("steps", "aim", "edit"),
    [
        (["in review", ASK], "in_progress", TicketEdit(None, ("in progress",), ("in review", ASK))),
        (["in progress", "bug"], "review", TicketEdit(None, ("in review",), ("in progress",))),
        (["in progress", "in review"], "review", TicketEdit(None, (), ("in progress",))),
        ([ASK], "blocked", TicketEdit(None, ("blocked",), (ASK,))),
        (["in progress"], "done", TicketEdit("closed", (), ("in progress",))),
    ],
)
def test_a_move_leaves_the_one_label_of_its_role(steps, aim, edit):
    write = WriteBack(id=None, kind=WriteBackKind.MOVE, text=aim, handle=None, actor="Ryo")
    read, policy = labelled(*steps), replace(FORGE, completes=frozenset("*"))
    assert edit_for(hand_back.move_for(write, read, (), policy), read) == edit


def test_a_repository_may_rename_a_label_and_other_trackers_names_do_not():
    states = (
        StateName(None, StateRole.IN_PROGRESS, "Doing"),
        StateName("RIG", StateRole.REVIEW, "QA"),
    )
    policy = replace(POLICY, states=states).at(Provider.GITEA, "Gitea", "", has_statuses=False)
    assert labelled(policy=policy).status_labels == {"in progress", "qa", "blocked"}


def test_where_edits_leave_no_trace_an_outsiders_ticket_is_held_after_any_later_change():
    outsider = replace(DANA, kind="READER", name="Vic")
    asked = ticket(
        "Todo", (ASK,), (event(DANA, 1, added=[ASK]),), creator=outsider, hides_edits=True
    )
    on_time = replace(asked, updated_at=asked.updated_at - timedelta(microseconds=1))
    edited = replace(asked, updated_at=asked.updated_at + timedelta(seconds=5))
    assert judge(on_time).verdict.action is Action.RUN
    assert "Vic (not known to have write access) filed it" in judge(edited).verdict.why
