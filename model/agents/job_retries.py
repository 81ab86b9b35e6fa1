"""Decides whether a job whose attempt failed is retried, and after how long."""

from datetime import timedelta

from model.agents import hand_back
from model.agents.agent import AgentPolicy
from model.agents.job import JobPhase, JobStatus
from model.agents.job_transitions import Transition, ended

LONGEST_BACKOFF = timedelta(hours=1)


def retry_or_block(agent: str, attempts: int, error: str | None, policy: AgentPolicy) -> Transition:
    """Decide the job's next step. `attempts` includes the one that has just failed."""
    if attempts < policy.attempts:
        backoff = min(policy.backoff * 2 ** min(attempts - 1, 20), LONGEST_BACKOFF)
        return Transition(JobPhase.QUEUED, error, backoff)
    why = f"Attempt {attempts} of {policy.attempts} failed: {error}"
    notes = hand_back.blocked(agent, [why], ["Fix the cause of the failure."], policy)
    return ended(JobStatus.BLOCKED, why, notes)
