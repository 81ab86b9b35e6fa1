"""Decides whether the feedback that waits on a ticket gets a job, or is put to a person."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import takewhile
from uuid import UUID

from model.agents import hand_back
from model.agents.agent import AgentPolicy
from model.agents.job import JobCause, JobStatus
from model.agents.job_transitions import Transition, ended
from model.items.keys import Handle

MOST_ROUNDS = 3

# A job takes all of the waiting feedback, and is named for the first of these that it has.
_PRECEDENCE = (JobCause.CONFLICT, JobCause.CHECKS_FAILED, JobCause.REVIEW, JobCause.COMMENT)
_FROM_PEOPLE = (JobCause.REVIEW, JobCause.COMMENT)
_AGAIN = {
    JobCause.CONFLICT: "The pull request has a conflict again",
    JobCause.CHECKS_FAILED: "A check has failed again",
    JobCause.REVIEW: "A review asks for more changes",
    JobCause.COMMENT: "Another comment has come",
}


@dataclass(frozen=True, slots=True)
class PastJob:
    """This job ran, or was blocked before it could."""

    cause: str
    status: str
    follows_up: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class WaitingFeedback:
    """This waits on a ticket that has no open job. It has been quiet once `due_in` is past zero."""

    item_id: UUID
    handle: Handle
    agent: str
    pull_id: UUID | None
    due_in: float
    causes: Collection[str]
    # These comments on the ticket count only if they turn out to name the agent.
    unread: Collection[str]
    # The newest comes first.
    past_jobs: Sequence[PastJob]


@dataclass(frozen=True, slots=True)
class FollowUp:
    """With an `ending`, the job is blocked at once."""

    cause: JobCause
    ending: Transition | None = None


def follow_up_for(waiting: WaitingFeedback, policy: AgentPolicy) -> FollowUp | None:
    """After a job that was blocked or stopped, only a person's words start the next."""
    agent, causes, newest_first = waiting.agent, waiting.causes, waiting.past_jobs
    waits_for_person = bool(newest_first) and newest_first[0].status != JobStatus.DONE
    possible = _FROM_PEOPLE if waits_for_person else _PRECEDENCE
    if not (cause := next((each for each in possible if each in causes), None)):
        return None
    unattended = takewhile(lambda x: x.follows_up and x.status == JobStatus.DONE, newest_first)
    if sum(job.cause == cause for job in unattended) < MOST_ROUNDS:
        return FollowUp(cause)
    why = f"{_AGAIN[cause]}, after {MOST_ROUNDS} follow-ups of that kind."
    notes = hand_back.blocked(
        agent, [why], ["A look by a person, and a word on how to go on."], policy
    )
    return FollowUp(cause, ended(JobStatus.BLOCKED, why, notes))
