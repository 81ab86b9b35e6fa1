"""Stores the transitions that the job's state machine has decided on."""

from collections.abc import Mapping
from uuid import UUID

import structlog

from model.agents import budgets, hand_back
from model.agents.agent import AgentPolicy
from model.agents.attempt_ending import AttemptEnding
from model.agents.job import Attempt, JobStatus
from model.agents.job_transitions import Transition
from model.store.agents import attempts, jobs, spending
from model.store.db.changes import Change
from model.store.events import event_writes
from model.store.outbox import entries
from model.store.pulls import agent_pulls
from model.tickets.ticket import ActivityKind

log = structlog.get_logger()


async def apply(change: Change, transitions: Mapping[UUID, Transition]) -> None:
    """Store the transitions, which are given by job id."""
    if not transitions:
        return
    for id, transition in transitions.items():
        if transition.notes:
            await entries.add_for_job(change, id, transition.notes)
    cancelled = [id for id, each in transitions.items() if each.ending is JobStatus.CANCELLED]
    await entries.drop_unsent(
        change.tx, cancelled, "the job was cancelled", ", and a try before that may have arrived"
    )
    await jobs.set_phases(change, transitions)
    if blocked := [id for id, each in transitions.items() if each.ending is JobStatus.BLOCKED]:
        await event_writes.add_runs(change, [], blocked)
    if ended := [id for id, each in transitions.items() if each.ending]:
        await jobs.finish_reported(change, ended)


async def discard_attempt(change: Change, attempt: Attempt, transition: Transition) -> None:
    """Undo a reservation that no runner has taken up."""
    await attempts.discard(change.tx, attempt)
    await apply(change, {attempt.job_id: transition})


async def end_attempt(
    change: Change, attempt: Attempt, ending: AttemptEnding, policy: AgentPolicy
) -> None:
    await attempts.end(change, attempt, ending.report, ending.attempts)
    await event_writes.add_runs(change, [attempt.id])
    await agent_pulls.read_after_run(change.tx, attempt.item_id)
    if policy.ticket_budget or policy.daily_budget:
        await _warn_of_spending(change, attempt, ending, policy)
    await apply(change, {attempt.job_id: ending.transition})


async def _warn_of_spending(
    change: Change, attempt: Attempt, ending: AttemptEnding, policy: AgentPolicy
) -> None:
    cost = await attempts.cost_of(change.tx, attempt) or 0
    ticket, day = (await spending.of(change.tx, attempt)).budgets(policy)
    # A job that goes back to the queue is blocked at its next claim, which says the same.
    if budgets.is_news(ticket, cost) and (ending.transition.ending or not ticket.is_spent):
        note = hand_back.comment(
            attempt.agent, budgets.ticket_warning(ticket), ActivityKind.THOUGHT
        )
        await entries.add_for_job(change, attempt.job_id, [note])
    if budgets.is_news(day, cost):
        paused = ", and takes no job until that has fallen" if day.is_spent else ""
        log.warning(f"in 24 hours, the agent {attempt.agent} has cost {day}{paused}")
