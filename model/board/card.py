"""Where an item sits on the board, and the rules that put it there."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from model.items.item import Presence, Pull, Stage, Status
from model.items.keys import Provider


class IssueState(StrEnum):
    BACKLOG = "BACKLOG"
    TODO = "TODO"
    QUEUED = "QUEUED"
    BLOCKED = "BLOCKED"
    IN_PROGRESS = "IN_PROGRESS"
    IN_REVIEW = "IN_REVIEW"
    DONE = "DONE"
    ARCHIVED = "ARCHIVED"


class PullRequestLane(StrEnum):
    IN_PROGRESS = "IN_PROGRESS"
    IN_REVIEW = "IN_REVIEW"
    READY = "READY"
    MERGED = "MERGED"


# The state of a pull request that was closed unmerged.
NO_LANE = "CLOSED"


class ArchiveReason(StrEnum):
    ARCHIVED_AT_PROVIDER = "ARCHIVED_AT_PROVIDER"
    TRASHED = "TRASHED"
    DELETED = "DELETED"
    MOVED = "MOVED"
    DISPLACED = "DISPLACED"
    OUT_OF_SCOPE = "OUT_OF_SCOPE"
    SCOPE_DISABLED = "SCOPE_DISABLED"
    SCOPE_MISSING = "SCOPE_MISSING"
    AGED_OUT = "AGED_OUT"
    BY_PERSON = "BY_PERSON"


class ScopeState(StrEnum):
    """How an item's scope stands."""

    ENABLED = "ENABLED"
    DISABLED = "DISABLED"
    ARCHIVED = "ARCHIVED"
    MISSING = "MISSING"
    NO_SCOPE = "NO_SCOPE"


@dataclass(frozen=True, slots=True)
class StatusRule:
    state: IssueState
    provider: Provider | None = None
    repo: str | None = None
    status_name: str | None = None
    label: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Observation:
    """What was last observed of an item: all that decides its place.

    `closing_drafts` has, for each open pull request that closes the issue, whether it is a draft.
    """

    provider: Provider
    repo: str
    stage: Stage
    status: Status | None = None
    labels: tuple[str, ...] = ()
    assigned: bool = False
    closing_drafts: tuple[bool, ...] = ()
    closed_at: datetime | None = None
    presence: Presence = Presence.PRESENT
    standing: ScopeState = ScopeState.ENABLED
    pull: Pull | None = None


@dataclass(frozen=True, slots=True)
class Placement:
    """An issue's lane, kept apart from what was last resolved so that a local move can hold."""

    lane: IssueState
    resolved_state: IssueState
    resolved_status_id: str | None = None
    archived_by_person: bool = False
