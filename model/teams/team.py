"""Defines the records of the catalog, and the candidates that the ladder makes of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from uuid import UUID

from model.items.item import Person, Project
from model.links.link import Relation


class Confidence(StrEnum):
    HIGH = "HIGH"
    MEDIUM = "MEDIUM"
    LOW = "LOW"
    MANUAL = "MANUAL"
    NONE = "NONE"


class AttributionSource(StrEnum):
    """The members are the ladder's rungs, from the top."""

    NATIVE_TEAM = "NATIVE_TEAM"
    ISSUE_PROJECT = "ISSUE_PROJECT"
    PROJECT_OWNERSHIP = "PROJECT_OWNERSHIP"
    REPO_OWNERSHIP = "REPO_OWNERSHIP"
    ASSIGNEE_MEMBERSHIP = "ASSIGNEE_MEMBERSHIP"
    LINKED_ISSUE = "LINKED_ISSUE"
    MANUAL_FALLBACK = "MANUAL_FALLBACK"
    UNASSIGNED = "UNASSIGNED"


CONFIDENCE = {
    AttributionSource.NATIVE_TEAM: Confidence.HIGH,
    AttributionSource.ISSUE_PROJECT: Confidence.HIGH,
    AttributionSource.PROJECT_OWNERSHIP: Confidence.HIGH,
    AttributionSource.REPO_OWNERSHIP: Confidence.MEDIUM,
    AttributionSource.ASSIGNEE_MEMBERSHIP: Confidence.MEDIUM,
    AttributionSource.LINKED_ISSUE: Confidence.MEDIUM,
    AttributionSource.MANUAL_FALLBACK: Confidence.MANUAL,
    AttributionSource.UNASSIGNED: Confidence.NONE,
}


class FallbackScope(StrEnum):
    REPO = "REPO"
    PROJECT = "PROJECT"
    MEMBER = "MEMBER"
    ISSUE_KEY_PREFIX = "ISSUE_KEY_PREFIX"


class SyncPolicy(StrEnum):
    AUTO = "AUTO"
    FLAG = "FLAG"
    MANUAL = "MANUAL"


class DriftStatus(StrEnum):
    PENDING = "PENDING"
    APPROVED = "APPROVED"
    DISMISSED = "DISMISSED"
    RESOLVED = "RESOLVED"
    SUPERSEDED = "SUPERSEDED"


class Trait(StrEnum):
    """A trait is something of an item that a record can name."""

    TEAM = "TEAM"
    TEAM_KEY = "TEAM_KEY"
    PROJECT_KEY = "PROJECT_KEY"
    PROJECT = "PROJECT"
    REPO = "REPO"
    MEMBER = "MEMBER"
    KEY_PREFIX = "KEY_PREFIX"


TRAIT_OF_SCOPE = {
    FallbackScope.REPO: Trait.REPO,
    FallbackScope.PROJECT: Trait.PROJECT_KEY,
    FallbackScope.MEMBER: Trait.MEMBER,
    FallbackScope.ISSUE_KEY_PREFIX: Trait.KEY_PREFIX,
}

# A site is a provider and a host, within which an id is unique.
Site = tuple[str, str]


@dataclass(frozen=True, slots=True, kw_only=True)
class Record:
    """Items whose `trait` is `target` are this team's, by this source.

    `target` is in lower case; a repository's may hold `*`. Without a `site` it holds everywhere,
    and without `valid_from` from the beginning. `written_at` is for what people wrote.
    """

    source: AttributionSource
    trait: Trait
    target: str
    team_id: UUID
    team_key: str
    site: Site | None = None
    email: str | None = None
    strength: int = 0
    priority: int = 0
    valid_from: datetime | None = None
    valid_to: datetime | None = None
    written_at: datetime | None = None
    # Only a fallback has these: its target as it is shown, and why it was written.
    title: str = ""
    reason: str = ""

    def holds_at(self, closed_at: datetime | None) -> bool:
        """Open work follows today's records, finished work those of the day that it closed."""
        if not closed_at:
            return not self.valid_to
        begun = not self.valid_from or self.valid_from <= closed_at
        return begun and (not self.valid_to or closed_at < self.valid_to)


@dataclass(slots=True, kw_only=True)
class Subject:
    """This is an item as the ladder sees it. `prefix` is its key without the number, like RIG."""

    site: Site
    prefix: str
    in_repository: bool = False
    is_pull: bool = False
    native_team_id: str | None = None
    project: Project | None = None
    assignees: tuple[Person, ...] = ()
    closed_at: datetime | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Linked:
    """This is the mirrored target of an item's link, with its own primary attribution."""

    id: UUID
    provider: str
    key: str
    relation: Relation
    source: AttributionSource
    team_id: UUID | None


@dataclass(slots=True)
class Candidate:
    source: AttributionSource
    team_id: UUID | None
    evidence: dict[str, str]


@dataclass(frozen=True, slots=True, kw_only=True)
class Tenure:
    """A team has a member, project or repository for a period. One made by hand has no origin."""

    id: UUID
    team_id: UUID
    origin_id: UUID | None
    trait: str
    target: str
    title: str
    provider: str | None
    host: str | None
    email: str | None
    priority: int
    valid_from: datetime | None
    valid_to: datetime | None


@dataclass(frozen=True, slots=True)
class TeamName:
    """This id and key lead to a team. They are `former` if a merged team had them."""

    team_id: UUID
    id: UUID | None
    key: str
    former: bool


@dataclass(frozen=True, slots=True)
class TeamHeading:
    """A heading tells one team from another. A team made by hand has no `providers`."""

    id: UUID
    key: str
    name: str
    providers: Sequence[str]
    hosts: Sequence[str] = ()
