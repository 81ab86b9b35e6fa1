"""Jobs, their attempts, and what is written back about them."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from uuid import UUID

REASON = "assigned_to_agent_and_actionable"


class JobStatus(StrEnum):
    PENDING = "PENDING"
    RUNNING = "RUNNING"
    DONE = "DONE"
    BLOCKED = "BLOCKED"
    CANCELLED = "CANCELLED"


class JobPhase(StrEnum):
    QUEUED = "QUEUED"
    # Stored for a job that a blocker holds; shown for one in a backoff too.
    WAITING = "WAITING"
    # Claimed: the runner is finding its directory.
    PREPARING = "PREPARING"
    WORKING = "WORKING"
    # Taken back, and its command may still be alive.
    STOPPING = "STOPPING"
    # Over, but for its write-backs.
    REPORTING = "REPORTING"
    FINISHED = "FINISHED"


class JobResult(StrEnum):
    """What came of a job whose status is DONE, which says only that it ran to its end."""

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
    # Handed back at no cost.
    RELEASED = "RELEASED"
    EXPIRED = "EXPIRED"
    STOPPED = "STOPPED"


class WriteBackKind(StrEnum):
    COMMENT = "COMMENT"
    MOVE = "MOVE"


class WriteBackStatus(StrEnum):
    PENDING = "PENDING"
    SENT = "SENT"
    DROPPED = "DROPPED"
    REFUSED = "REFUSED"


class WriteKind(StrEnum):
    COMMENT = "COMMENT"
    STATUS = "STATUS"
    LABEL_ADDED = "LABEL_ADDED"
    LABEL_REMOVED = "LABEL_REMOVED"


@dataclass(frozen=True, slots=True)
class Write:
    """One change that the tracker took. Older releases did not keep a status's name."""

    kind: WriteKind
    text: str | None


@dataclass(frozen=True, slots=True)
class RunnerPause:
    until: datetime
    reason: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Report:
    """How an attempt ended."""

    outcome: AttemptOutcome
    summary: str | None = None
    reason: tuple[str, ...] = ()
    needed: tuple[str, ...] = ()
    error: str | None = None
    exit_code: int | None = None
    output: str | None = None
    retry_after: float = 0


@dataclass(frozen=True, slots=True)
class Note:
    """Something to write back: a comment's text, or the `StateRole` that a move aims for."""

    kind: WriteBackKind
    text: str


@dataclass(frozen=True, slots=True, kw_only=True)
class WriteBack:
    """A note that one sender holds. Its `id` is also that of the comment that it posts."""

    id: UUID
    kind: WriteBackKind
    text: str
    issue_id: str
    agent: str
    # The state in which the job found or left the ticket.
    state_id: str | None
    requeued: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Dispatched:
    """What one batch did to the queue, by the tickets' keys."""

    queued: tuple[str, ...] = ()
    stopped: tuple[str, ...] = ()
    result: str = "NO_CHANGES"

    def __len__(self) -> int:
        return len(self.queued) + len(self.stopped)
