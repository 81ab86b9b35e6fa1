"""Runs the job's state machine: for each event, it gives the phase that a job goes to, and why."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from model.agents import hand_back
from model.agents.agent import AgentPolicy
from model.agents.budgets import Spending
from model.agents.job import Attempt, Job, JobPhase, JobStatus
from model.errors import Refused
from model.outbox.entry import Note
from model.tickets.authority import Approval
from model.tickets.ticket import Ticket
from model.tickets.trigger import GONE, OUT_OF_SCOPE, Action, Verdict, for_job, trigger

PENDING = (JobPhase.QUEUED, JobPhase.WAITING)
HELD = (JobPhase.PREPARING, JobPhase.WORKING)

_HISTORY_PAUSE = timedelta(seconds=1)


@dataclass(frozen=True, slots=True)
class Transition:
    """A job that has an `ending` takes that status once its `notes` have been written back."""

    phase: JobPhase
    detail: str | None = None
    delay: timedelta | None = None
    ending: JobStatus | None = None
    notes: Sequence[Note] = ()


def ended(status: JobStatus, why: str | None, notes: Sequence[Note] = ()) -> Transition:
    return Transition(JobPhase.REPORTING, why, ending=status, notes=notes)


FEEDBACK_GONE = ended(JobStatus.CANCELLED, "the feedback that queued it no longer holds")


def on_verdict(phase: str, detail: str | None, verdict: Verdict) -> Transition | None:
    """Apply the verdict of a new read of the ticket to its open job."""
    action = verdict.action
    if phase in HELD and action is Action.STOP:
        return Transition(JobPhase.STOPPING, verdict.why)
    if phase not in PENDING:
        return None
    if action in (Action.STOP, Action.LEAVE):
        return ended(JobStatus.CANCELLED, verdict.why)
    if action is Action.WAIT and verdict.why != detail:
        return Transition(JobPhase.WAITING, verdict.why)
    if action is Action.RUN and phase == JobPhase.WAITING:
        return Transition(JobPhase.QUEUED)
    return None


def on_cancel(job: Job) -> Transition | None:
    why = "an operator cancelled it"
    if job.phase is JobPhase.FINISHED:
        raise Refused(f"the job for {job.key} has already finished")
    if job.phase in HELD:
        return Transition(JobPhase.STOPPING, why)
    return None if job.phase is JobPhase.STOPPING else ended(JobStatus.CANCELLED, why)


def on_claim(
    attempt: Attempt, ticket: Ticket | None, policy: AgentPolicy, approval: Approval
) -> Transition | None:
    """Judge a claim by a live read of the ticket. Return None if the runner may have the job."""
    if attempt.phase == JobPhase.STOPPING:
        return ended(JobStatus.CANCELLED, attempt.detail)
    if not ticket or not attempt.in_enabled_scope:
        return ended(JobStatus.CANCELLED, (OUT_OF_SCOPE if ticket else GONE).why)
    verdict = trigger(
        ticket, policy, approval, requeued=attempt.requeued, follows_up=attempt.follows_up
    )
    verdict = for_job(verdict, attempt.agent)
    if ticket.history_lags and verdict.action is not Action.STOP:
        why = f"{policy.tracker} has yet to say who changed it"
        return Transition(JobPhase.QUEUED, why, _HISTORY_PAUSE)
    if verdict.action is Action.WAIT:
        return Transition(JobPhase.WAITING, verdict.why)
    return None if verdict.action is Action.RUN else ended(JobStatus.CANCELLED, verdict.why)


def on_daily_runs(agent: str, runs_today: int, policy: AgentPolicy) -> Transition | None:
    """Return None if the ticket may have another run today."""
    if runs_today < policy.daily_runs:
        return None
    why = f"This ticket has reached its daily limit of runs ({policy.daily_runs} in 24 hours)."
    needed = "Wait until tomorrow, or raise the setting agent_daily_runs."
    return ended(JobStatus.BLOCKED, why, hand_back.blocked(agent, [why], [needed], policy))


def on_spending(agent: str, spending: Spending, policy: AgentPolicy) -> Transition | None:
    """Return None if the ticket's budget allows another run."""
    if not (budget := spending.budgets(policy)[0]).is_spent:
        return None
    why, needed = f"This ticket has cost {budget}.", "Raise the setting agent_ticket_budget."
    return ended(JobStatus.BLOCKED, why, hand_back.blocked(agent, [why], [needed], policy))


def on_pull_request_end(phase: str, *, merged: bool) -> Transition | None:
    """Stop a follow-up whose pull request is no longer open."""
    why = f"its pull request was {'merged' if merged else 'closed'}"
    return on_verdict(phase, None, Verdict(Action.STOP, why))


def on_withdrawal(
    attempt: Attempt, why: str | None = None, delay: timedelta | None = None
) -> Transition:
    """Undo a reservation that no runner took up."""
    if attempt.phase == JobPhase.STOPPING:
        return ended(JobStatus.CANCELLED, attempt.detail)
    return Transition(JobPhase.QUEUED, why, delay)
