"""Whether an operator's requeue would lead to a run."""

from collections.abc import Sequence
from dataclasses import dataclass

from model.agent import AgentPolicy, StateRole
from model.job import JobStatus
from model.rules.trigger import GONE, OUT_OF_SCOPE, UNASSIGNED, Action, Verdict, for_job
from model.ticket import WAITING_AGENT, WAITING_USER, folded


@dataclass(frozen=True, slots=True, kw_only=True)
class RequeueFacts:
    """A job, and its ticket as it is stored."""

    agent: str
    status: JobStatus
    key: str
    team: str
    ticket_status: str
    labels: Sequence[str]
    present: bool
    closed: bool
    in_scope: bool
    has_open_job: bool
    runs_today: int
    # What detection last made of the ticket. None where it is no agent's.
    detected: Verdict | None


def why_not_requeue(
    job: RequeueFacts, policy: AgentPolicy, live: Verdict | None = None
) -> str | None:
    """`live` is the verdict on a fresh read of the ticket, as requeued. It beats what is stored."""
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
        verdict = (live or _stored_verdict(job, policy)) if job.in_scope else OUT_OF_SCOPE
        verdict = for_job(verdict, job.agent)
        if verdict.action in (Action.STOP, Action.LEAVE):
            return f"{job.key} would not run: {verdict.why}"
    if job.runs_today >= policy.daily_runs:
        return f"{job.key} has reached its daily limit of runs ({policy.daily_runs} in 24 hours)"
    return None


def _stored_verdict(job: RequeueFacts, policy: AgentPolicy) -> Verdict:
    """What `trigger` would say of the ticket as requeued, worked out with no request."""
    if not job.present:
        return GONE
    if job.closed:
        return Verdict(Action.STOP, "it is closed")
    if not (detected := job.detected):
        return UNASSIGNED
    if detected.action is not Action.LEAVE:
        return detected

    def plays(role: StateRole) -> bool:
        return policy.plays(job.team, job.ticket_status, role)

    # Detection names the mark of a blocked job only where nothing graver holds the ticket back.
    marks = (
        [WAITING_USER, folded(job.ticket_status)] if plays(StateRole.BLOCKED) else [WAITING_USER]
    )
    if not any(mark in detected.why.lower() for mark in marks):
        return detected
    handed_over = plays(StateRole.TODO) and WAITING_AGENT in map(folded, job.labels)
    if handed_over or plays(StateRole.IN_PROGRESS) or plays(StateRole.BLOCKED):
        return Verdict(Action.RUN, "an operator requeued it", detected.agent)
    return Verdict(Action.LEAVE, f"its status is {job.ticket_status}", detected.agent)
