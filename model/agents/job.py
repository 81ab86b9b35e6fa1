"""Defines jobs and their attempts."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from uuid import UUID

from model.agents.usage import Usage
from model.items.keys import Handle

REASON = "assigned_to_agent_and_actionable"


class JobStatus(StrEnum):
    PENDING = "PENDING"
    RUNNING = "RUNNING"
    DONE = "DONE"
    BLOCKED = "BLOCKED"
    CANCELLED = "CANCELLED"


class JobPhase(StrEnum):
    QUEUED = "QUEUED"
    # This is stored for a job that a blocker holds. The API shows it for one in a backoff too.
    WAITING = "WAITING"
    # A runner has claimed the job, and is finding its directory.
    PREPARING = "PREPARING"
    WORKING = "WORKING"
    # The job has been taken back, but its command may still be alive.
    STOPPING = "STOPPING"
    # The job is over, but for its write-backs.
    REPORTING = "REPORTING"
    FINISHED = "FINISHED"


class JobCause(StrEnum):
    TICKET = "TICKET"
    COMMENT = "COMMENT"
    CHECKS_FAILED = "CHECKS_FAILED"
    REVIEW = "REVIEW"
    CONFLICT = "CONFLICT"


class JobResult(StrEnum):
    """This says what came of a job, since the status DONE says only that it ran to its end."""

    # Laneway moved the ticket to its team's done status.
    COMPLETED = "COMPLETED"
    # The agent said that it is done, and no move is known to have followed.
    REPORTED_DONE = "REPORTED_DONE"
    READY_FOR_REVIEW = "READY_FOR_REVIEW"
    NOTHING_REPORTED = "NOTHING_REPORTED"


class AttemptOutcome(StrEnum):
    REVIEW = "REVIEW"
    DONE = "DONE"
    BLOCKED = "BLOCKED"
    FAILED = "FAILED"
    # The runner gave the job back, which does not count as an attempt.
    RELEASED = "RELEASED"
    EXPIRED = "EXPIRED"
    STOPPED = "STOPPED"


@dataclass(frozen=True, slots=True)
class RunnerPause:
    until: datetime
    reason: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Job:
    id: UUID
    item_id: UUID
    key: str
    connection_id: UUID
    handle: Handle
    agent: str
    phase: JobPhase
    status: JobStatus


@dataclass(frozen=True, slots=True, kw_only=True)
class Attempt:
    """An attempt is one runner's hold on a job. It comes with some facts of the job and ticket."""

    id: UUID
    number: int
    # This is None until the runner shows that the claim reached it.
    heard_at: datetime | None
    started_at: datetime | None
    ended_at: datetime | None
    outcome: str | None
    error: str | None
    job_id: UUID
    agent: str
    phase: str
    detail: str | None
    requeued: bool
    cause: str
    follows_up: bool
    # Some attempt at the job has started its command.
    job_has_started: bool
    item_id: UUID
    connection_id: UUID
    handle: Handle
    in_enabled_scope: bool
    # No person has disabled the ticket's scope, and the ticket has not been purged.
    may_await_scope: bool


@dataclass(frozen=True, slots=True)
class QueueState:
    """`due_in` is the seconds until the agent can claim a job, or None if it has none queued."""

    open: int
    due_in: float | None
    paused: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Push:
    """The runner has brought `branch` at `remote` to the commit `head`, which `base` lacks."""

    remote: str
    branch: str
    base: str
    head: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Report:
    """A report says how an attempt ended."""

    outcome: AttemptOutcome
    summary: str | None = None
    reason: tuple[str, ...] = ()
    needed: tuple[str, ...] = ()
    error: str | None = None
    exit_code: int | None = None
    output: str | None = None
    retry_after: float = 0
    usage: Usage | None = None
    push: Push | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Dispatched:
    """This is what one batch did to the queue, by the tickets' keys."""

    queued: tuple[str, ...] = ()
    stopped: tuple[str, ...] = ()
    result: str = "NO_CHANGES"

    def __len__(self) -> int:
        return len(self.queued) + len(self.stopped)
