"""Defines cards, their lanes, and the facts that decide them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from uuid import UUID

from model.items.item import Cycle, History, Presence, Priority, Pull, Stage, Status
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


# A pull request that was closed unmerged has this state.
NO_LANE = "CLOSED"


def lane_title(lane: str) -> str:
    return lane.replace("_", " ").capitalize()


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
    """An observation is all that was last seen of an item and that decides its place.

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
    scope_state: ScopeState = ScopeState.ENABLED
    pull: Pull | None = None


@dataclass(frozen=True, slots=True)
class Placement:
    """An issue's lane is kept apart from what was last resolved, so that a local move can hold."""

    lane: IssueState
    resolved_state: IssueState
    resolved_status_id: str | None = None
    archived_by_person: bool = False


@dataclass(slots=True)
class Card:
    """A card is what is resolved of an item. Each field is a column that `CardRow` describes."""

    item_id: UUID
    kind: str
    state: str
    archive_reason: str | None
    archived_at: datetime | None
    lane: str
    resolved_state: str | None
    resolved_status_id: str | None
    archived_by_person: bool
    provider: str
    repo: str
    labels: list[str]
    assignees: list[str]
    agent: str | None
    job_agent: str | None
    team: UUID | None
    project: str | None
    cycle: str | None
    cycle_phase: str | None
    parent: UUID | None
    type: str | None
    authors: list[str]
    reviewers: list[str]
    in_lane_since: datetime | None
    waits: dict[str, str | None]
    weight: int
    sort_at: datetime
    updated_at: datetime
    ages_from: datetime | None
    cycle_turns_at: datetime | None

    @property
    def placement(self) -> Placement | None:
        """Return None for a pull request."""
        if not self.resolved_state:
            return None
        return Placement(
            IssueState(self.lane),
            IssueState(self.resolved_state),
            self.resolved_status_id,
            self.archived_by_person,
        )


@dataclass(slots=True, kw_only=True)
class CardFacts:
    """These facts decide an item's card. `stored` is the card as it stands."""

    id: UUID
    key: str
    seen: Observation
    priority: Priority
    created_at: datetime
    updated_at: datetime
    # These three have each person's name, identity and email. An issue has the authors and the
    # reviewers of its pull requests.
    assignees: Sequence[str]
    authors: Sequence[str] = ()
    reviewers: Sequence[str] = ()
    assignee_count: int = 0
    project: str | None = None
    cycle: Cycle | None = None
    parent: UUID | None = None
    type: str | None = None
    history: History | None = None
    # This is when each of the pull requests in `closing_drafts` was opened.
    closing_opened: Sequence[datetime] = ()
    claimed_agent: str | None
    job_agent: str | None
    team: UUID | None
    stored: Card | None


@dataclass(frozen=True, slots=True)
class LoggedCard:
    """This card went into the change log. `before` and `after` are its states."""

    id: UUID
    key: str
    before: str | None
    after: str
