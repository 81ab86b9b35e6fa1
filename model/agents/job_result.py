"""Works out what came of a job: how it left the work."""

from dataclasses import dataclass

from model.agents.agent import AgentPolicy, StateRole
from model.agents.job import AttemptOutcome, JobResult
from model.tickets.edits import Move
from model.tickets.ticket import CLOSED


@dataclass(frozen=True, slots=True, kw_only=True)
class HandBack:
    """A hand-back is how a job whose status is DONE ended."""

    team: str
    outcome: AttemptOutcome
    has_summary: bool
    # This is the job's closing move, if the tracker took one.
    move: Move | None
    # This is the id of the ticket's present status, if that is a completed one.
    completed_in: str | None


def result_of(ending: HandBack, policy: AgentPolicy) -> JobResult:
    if ending.outcome is AttemptOutcome.DONE:
        if _completed(ending, policy):
            return JobResult.COMPLETED
        if not _went_to_review(ending.move):
            return JobResult.REPORTED_DONE
    return JobResult.READY_FOR_REVIEW if ending.has_summary else JobResult.NOTHING_REPORTED


def _completed(ending: HandBack, policy: AgentPolicy) -> bool:
    if not (move := ending.move) or not move.state_id:
        return False
    if move.state_id in (ending.completed_in, CLOSED.id):
        return True
    return policy.has_role(ending.team, move.state_name or "", StateRole.DONE)


def _went_to_review(move: Move | None) -> bool:
    """Judge a move that did not complete the ticket. One with no name may have gone anywhere."""
    return bool(move and (move.state_name or not move.state_id))
