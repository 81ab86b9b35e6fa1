"""Decides whether an operator's requeue would lead to a run."""

from dataclasses import dataclass

from model.agents.agent import AgentPolicy
from model.agents.budgets import Budget
from model.agents.job import JobStatus
from model.tickets.trigger import GONE, OUT_OF_SCOPE, UNASSIGNED, Action, Verdict, for_job


@dataclass(frozen=True, slots=True, kw_only=True)
class RequeueFacts:
    """These facts describe a job, and its ticket as it is stored."""

    agent: str
    status: JobStatus
    key: str
    present: bool
    closed: bool
    in_scope: bool
    has_open_job: bool
    runs_today: int
    spent_usd: float
    # The last read of the ticket gave its agent, and why even a requeue would not run it.
    holder: str | None
    refusal: str | None


def why_not_requeue(
    job: RequeueFacts, policy: AgentPolicy, live: Verdict | None = None
) -> str | None:
    """Prefer `live`, the verdict on a fresh read of the ticket as requeued, to what is stored."""
    if job.status in (JobStatus.RUNNING, JobStatus.DONE):
        return (
            f"the job for {job.key} is {job.status.lower()}; only a blocked, cancelled or waiting"
            " one can be requeued"
        )
    if job.status is not JobStatus.PENDING:
        if job.has_open_job:
            return f"{job.key} already has an open job"
        if all(agent.name != job.agent for agent in policy.agents):
            return f"this server no longer has the agent {job.agent}"
        verdict = (live or _stored_verdict(job)) if job.in_scope else OUT_OF_SCOPE
        verdict = for_job(verdict, job.agent)
        if verdict.action in (Action.STOP, Action.LEAVE):
            return f"{job.key} would not run: {verdict.why}"
    if job.runs_today >= policy.daily_runs:
        return f"{job.key} has reached its daily limit of runs ({policy.daily_runs} in 24 hours)"
    if (budget := Budget(policy.ticket_budget, job.spent_usd)).is_spent:
        return f"{job.key} has cost {budget}; raise the setting agent_ticket_budget"
    return None


def _stored_verdict(job: RequeueFacts) -> Verdict:
    """Work out, with no request, what `trigger` would say of the ticket as requeued."""
    if not job.present:
        return GONE
    if job.closed:
        return Verdict(Action.STOP, "it is closed")
    if not job.holder:
        return UNASSIGNED
    if job.refusal:
        return Verdict(Action.LEAVE, job.refusal, job.holder)
    return Verdict(Action.RUN, "an operator requeued it", job.holder)
