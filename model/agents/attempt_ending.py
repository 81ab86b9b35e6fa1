"""Decides whether a runner still holds an attempt, and what the end of one does to its job."""

from dataclasses import dataclass, replace
from datetime import timedelta

from model.agents import hand_back
from model.agents.agent import AgentPolicy
from model.agents.hand_back import Published
from model.agents.job import Attempt, AttemptOutcome, JobPhase, JobStatus, Report
from model.agents.job_retries import retry_or_block
from model.agents.job_transitions import Transition, ended
from model.outbox.entry import LONGEST_COMMENT

OUTPUT_KEPT = 16_000
# Only the server ends an attempt with one of these.
SERVER_OUTCOMES = (AttemptOutcome.EXPIRED, AttemptOutcome.STOPPED)
LEASE_EXPIRED = Report(
    outcome=AttemptOutcome.EXPIRED,
    error="the runner stopped sending heartbeats, so its lease ran out",
)


@dataclass(frozen=True, slots=True)
class AttemptEnding:
    """`report` is the runner's report as it is stored. `attempts` is the job's new count."""

    report: Report
    attempts: int
    transition: Transition


def why_not_held(attempt: Attempt | None) -> str | None:
    if not attempt:
        return "no attempt has this token"
    if attempt.ended_at:
        return str(attempt.error) if attempt.outcome in SERVER_OUTCOMES else "the attempt has ended"
    return str(attempt.detail) if attempt.phase == JobPhase.STOPPING else None


def hands_over_work(attempt: Attempt, report: Report) -> bool:
    is_success = report.outcome in (AttemptOutcome.REVIEW, AttemptOutcome.DONE)
    return is_success and attempt.phase != JobPhase.STOPPING


def ending_of(
    attempt: Attempt, report: Report, policy: AgentPolicy, published: Published | None = None
) -> AttemptEnding:
    outcome, error = report.outcome, report.error
    if attempt.phase == JobPhase.STOPPING:
        outcome, error = AttemptOutcome.STOPPED, attempt.detail
    elif outcome is AttemptOutcome.BLOCKED:
        error = " ".join(hand_back.reasons_in(report))
    elif outcome is AttemptOutcome.FAILED:
        error = error or "the command failed"
    error, attempts = _truncated(error), attempt.number - (outcome is AttemptOutcome.RELEASED)
    match outcome:
        case AttemptOutcome.STOPPED:
            transition = ended(JobStatus.CANCELLED, error)
        case AttemptOutcome.RELEASED:
            transition = Transition(JobPhase.QUEUED, error, timedelta(seconds=report.retry_after))
        case AttemptOutcome.FAILED | AttemptOutcome.EXPIRED:
            transition = retry_or_block(attempt.agent, attempts, error, policy)
        case _:
            status = JobStatus.BLOCKED if outcome is AttemptOutcome.BLOCKED else JobStatus.DONE
            notes = hand_back.ending(attempt.agent, report, policy, published or Published())
            transition = ended(status, error, notes)
    kept = replace(
        report,
        outcome=outcome,
        error=error,
        summary=_truncated(report.summary),
        output=output_tail(report.output),
    )
    return AttemptEnding(kept, attempts, transition)


def output_tail(output: str | None) -> str | None:
    return output and output[-OUTPUT_KEPT:]


def _truncated(text: str | None) -> str | None:
    return text and text[:LONGEST_COMMENT]
