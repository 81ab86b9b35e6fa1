"""The job's state machine, as a table."""

from dataclasses import fields
from datetime import timedelta

import pytest

from model.agents.agent import AgentPolicy
from model.agents.attempt_ending import ending_of
from model.agents.job import Attempt, Report
from model.agents.job import AttemptOutcome as Outcome
from model.agents.job_transitions import on_verdict
from model.tickets.trigger import Action, Verdict

POLICY = AgentPolicy(attempts=3, backoff=timedelta(seconds=30))


def attempt(number=1, phase="WORKING"):
    unused = dict.fromkeys(each.name for each in fields(Attempt))
    return Attempt(
        **unused | {"number": number, "phase": phase, "agent": "Ryo", "detail": "taken back"}
    )


@pytest.mark.parametrize(
    ("phase", "action", "goes_to"),
    [
        ("QUEUED", Action.RUN, None),
        ("QUEUED", Action.WAIT, ("WAITING", None)),
        ("QUEUED", Action.LEAVE, ("REPORTING", "CANCELLED")),
        ("WAITING", Action.RUN, ("QUEUED", None)),
        ("WAITING", Action.STOP, ("REPORTING", "CANCELLED")),
        ("PREPARING", Action.STOP, ("STOPPING", None)),
        ("WORKING", Action.STOP, ("STOPPING", None)),
        ("WORKING", Action.LEAVE, None),
        ("STOPPING", Action.RUN, None),
        ("REPORTING", Action.STOP, None),
    ],
)
def test_a_read_of_its_ticket(phase, action, goes_to):
    transition = on_verdict(phase, None, Verdict(action, "why"))
    assert (transition and (transition.phase, transition.ending)) == goes_to


@pytest.mark.parametrize(
    ("held", "outcome", "counted", "phase", "ending", "seconds"),
    [
        (attempt(), Outcome.REVIEW, 1, "REPORTING", "DONE", None),
        (attempt(), Outcome.BLOCKED, 1, "REPORTING", "BLOCKED", None),
        (attempt(), Outcome.FAILED, 1, "QUEUED", None, 30),
        (attempt(2), Outcome.EXPIRED, 2, "QUEUED", None, 60),
        (attempt(3), Outcome.FAILED, 3, "REPORTING", "BLOCKED", None),
        (attempt(3), Outcome.RELEASED, 2, "QUEUED", None, 7),
        (attempt(phase="STOPPING"), Outcome.DONE, 1, "REPORTING", "CANCELLED", None),
    ],
)
def test_the_end_of_an_attempt(held, outcome, counted, phase, ending, seconds):
    ended = ending_of(held, Report(outcome=outcome, retry_after=7), POLICY)
    transition = ended.transition
    assert (ended.attempts, transition.phase, transition.ending) == (counted, phase, ending)
    assert transition.delay == (seconds and timedelta(seconds=seconds))
    assert bool(transition.notes) is (ending in ("DONE", "BLOCKED"))
