"""Describes an issue or pull request as its provider shows it, in provider-neutral words."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum
from typing import ClassVar

from model.items.keys import Handle, Key, Kind


class ForgeState(StrEnum):
    OPEN = "OPEN"
    CLOSED = "CLOSED"


class Priority(StrEnum):
    """The members are in the board's order."""

    URGENT = "URGENT"
    HIGH = "HIGH"
    MEDIUM = "MEDIUM"
    LOW = "LOW"
    NONE = "NONE"


class Presence(StrEnum):
    PRESENT = "PRESENT"
    ARCHIVED = "ARCHIVED"
    TRASHED = "TRASHED"
    DELETED = "DELETED"
    # The provider minted a new id for it elsewhere.
    MOVED = "MOVED"
    # Another item took its key; a read by id will say what became of it.
    DISPLACED = "DISPLACED"


class Stage(StrEnum):
    """A stage says how far along the provider's workflow an item is."""

    BACKLOG = "BACKLOG"
    UNSTARTED = "UNSTARTED"
    STARTED = "STARTED"
    COMPLETED = "COMPLETED"
    CANCELLED = "CANCELLED"
    # It has no workflow, or is not yet begun on a forge, so pull requests and assignees decide.
    OPEN = "OPEN"
    # It is open, with a state type that Laneway does not know.
    UNKNOWN = "UNKNOWN"

    @property
    def forge_state(self) -> ForgeState:
        closed = self in (Stage.COMPLETED, Stage.CANCELLED)
        return ForgeState.CLOSED if closed else ForgeState.OPEN


@dataclass(frozen=True, slots=True)
class Person:
    """`identity` is provider-qualified: github:<login>, jira:accountid:<id>, linear:<id>."""

    name: str
    identity: str
    email: str | None = None


@dataclass(frozen=True, slots=True)
class AgentClaim:
    agent: str
    owner: str
    session: str


@dataclass(frozen=True, slots=True)
class Status:
    """A status is a tracker's workflow state, in the tracker's own words."""

    id: str
    name: str
    type: str


@dataclass(frozen=True, slots=True)
class Project:
    """`key` is what people call it: a Jira key, a GitLab path, a Linear project's slug id."""

    id: str
    key: str
    name: str


@dataclass(frozen=True, slots=True)
class Cycle:
    """This is a cycle, sprint, iteration or milestone. It ends at `ends_at`, not on that day.

    `active` is the provider's own word on whether it is under way. Without it, the dates decide.
    """

    name: str
    starts_at: datetime | None = None
    ends_at: datetime | None = None
    active: bool | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Transition:
    """This entry of an issue's history changed something that can decide its lane.

    It says how to undo the entry. What it leaves unset did not change.
    """

    at: datetime
    from_stage: Stage | None = None
    from_status: Status | None = None
    labels_added: tuple[str, ...] = ()
    labels_removed: tuple[str, ...] = ()
    # On a forge, this is 1 for an assignee who was added, and -1 for one who was removed.
    assignees_added: int = 0


@dataclass(frozen=True, slots=True)
class History:
    """These are an issue's latest transitions, oldest first, with none left out between them.

    It is `complete` if it reaches back to the issue's creation.
    """

    transitions: tuple[Transition, ...]
    complete: bool

    MOST_TRANSITIONS: ClassVar[int] = 20

    @classmethod
    def of(cls, transitions: Iterable[Transition], *, complete: bool) -> "History":
        """Keep the latest. Those of one instant must be given oldest first."""
        ordered = sorted(transitions, key=lambda each: each.at)
        kept = ordered[-cls.MOST_TRANSITIONS :]
        return cls(tuple(kept), complete and len(kept) == len(ordered))


class PullRequestState(StrEnum):
    OPEN = "OPEN"
    CLOSED = "CLOSED"
    MERGED = "MERGED"

    @property
    def stage(self) -> Stage:
        closed = Stage.COMPLETED if self is PullRequestState.MERGED else Stage.CANCELLED
        return Stage.OPEN if self is PullRequestState.OPEN else closed


class CheckState(StrEnum):
    NONE = "NONE"
    PENDING = "PENDING"
    SUCCESS = "SUCCESS"
    FAILURE = "FAILURE"
    UNKNOWN = "UNKNOWN"


class ReviewState(StrEnum):
    NONE = "NONE"
    COMMENTED = "COMMENTED"
    CHANGES_REQUESTED = "CHANGES_REQUESTED"
    APPROVED = "APPROVED"


class MergeBlocker(StrEnum):
    CONFLICT = "CONFLICT"
    # For example, a required check never reported, or a workflow awaits approval.
    RULES = "RULES"
    # The provider has not yet worked out whether it can be merged, or hides a rule that may apply.
    UNKNOWN = "UNKNOWN"


@dataclass(frozen=True, slots=True)
class Pull:
    """This is what a pull request has and an issue has not.

    `merge_blocker` is set only if the pull request would otherwise be ready: see
    `pull_lane.with_blocker`.
    """

    state: PullRequestState
    draft: bool = False
    head_ref: str = ""
    head_sha: str = ""
    base_ref: str = ""
    checks: CheckState = CheckState.NONE
    review: ReviewState = ReviewState.NONE
    review_requested: bool = False
    unresolved_threads: int = 0
    additions: int | None = None
    deletions: int | None = None
    changed_files: int | None = None
    merge_blocker: MergeBlocker | None = None
    author: Person | None = None
    # These people were asked for a review, and have not given it since.
    requested_reviewers: tuple[Person, ...] = ()
    # This is when the oldest of the requests that still stand was made.
    review_requested_at: datetime | None = None
    # This is when the latest review that approves or asks for changes was given.
    reviewed_at: datetime | None = None
    # This is when a review was first asked for, whether or not that request still stands.
    first_review_requested_at: datetime | None = None
    # This is when someone other than its author first reviewed it, with a verdict or without.
    first_reviewed_at: datetime | None = None
    # Everyone whose request for changes stands has been asked to review again.
    changes_answered: bool = False
    # It is None while the provider has not worked it out, and once the pull request is not open.
    conflicting: bool | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class ItemSnapshot:
    """This is one read of an item. Equal content must compare equal, so sort what has no order.

    `provider_id` never changes and is unique among all items of one host, whatever their kind.
    A merged pull request is COMPLETED, a closed one CANCELLED, any other OPEN.
    """

    provider_id: str
    scope_provider_id: str
    key: Key
    title: str
    body: str
    url: str
    stage: Stage
    created_at: datetime
    updated_at: datetime
    started_at: datetime | None = None
    closed_at: datetime | None = None
    presence: Presence = Presence.PRESENT
    priority: Priority = Priority.NONE
    labels: tuple[str, ...] = ()
    assignees: tuple[Person, ...] = ()
    forge_account: str = ""
    agent: AgentClaim | None = None
    status: Status | None = None
    project: Project | None = None
    # This is the provider id of the team that the item is filed under, if the provider has teams.
    native_team_id: str | None = None
    type: str | None = None
    # Only the id is kept, so a parent that must stay secret leaves no text on its children.
    parent_provider_id: str | None = None
    cycle: Cycle | None = None
    estimate: float | None = None
    due_date: date | None = None
    # Only an open issue has one, and only where the provider tells it.
    history: History | None = None
    pull: Pull | None = None
    former_keys: tuple[Key, ...] = ()

    @property
    def kind(self) -> Kind:
        return Kind.PULL_REQUEST if self.pull else Kind.ISSUE

    @property
    def handle(self) -> Handle:
        return Handle(self.provider_id, self.key, self.scope_provider_id)
