"""A tracker's issue as an agent's dispatcher sees it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from model.coordinate import Handle
from model.item import Priority, Status

WAITING_AGENT = "waiting:agent"
WAITING_USER = "waiting:user"


class Mover(StrEnum):
    """Who put a ticket in its state."""

    PERSON = "PERSON"
    INTEGRATION = "INTEGRATION"
    # The move is so recent that the tracker's history may yet tell.
    NOT_YET_KNOWN = "NOT_YET_KNOWN"


@dataclass(frozen=True, slots=True)
class Remark:
    """A comment, without its text. `at` is when it was written or last edited."""

    id: str
    at: datetime
    by_person: bool


@dataclass(frozen=True, slots=True)
class Blocker:
    """An issue that blocks a ticket and is not known to be closed. `id` is None if unreadable."""

    id: str | None
    name: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Ticket:
    """One live read. `holders` and `creator` are ids and emails, in lower case."""

    id: str
    handle: Handle
    team_key: str
    title: str
    description: str
    priority: Priority
    project_id: str | None
    status: Status
    labels: tuple[str, ...]
    label_ids: Mapping[str, str]
    # Completed, cancelled, archived or trashed.
    closed: bool
    holders: frozenset[str]
    creator: frozenset[str]
    blockers: tuple[Blocker, ...]
    # The latest few.
    remarks: tuple[Remark, ...]
    mover: Mover
    updated_at: datetime

    @property
    def waiting(self) -> frozenset[str]:
        """Which of the two labels it has, however they are capitalised."""
        return frozenset(map(folded, self.labels)) & {WAITING_AGENT, WAITING_USER}


def folded(label: str) -> str:
    return label.strip().lower()


@dataclass(frozen=True, slots=True)
class TicketLink:
    title: str
    url: str


@dataclass(frozen=True, slots=True)
class TicketComment:
    author: str
    body: str
    created_at: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class TicketProject:
    name: str
    description: str
    url: str
    labels: tuple[str, ...]
    links: tuple[TicketLink, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Dossier:
    """A ticket with all that an agent is told of it."""

    ticket: Ticket
    url: str
    branch_name: str
    assignee_email: str | None
    project: TicketProject | None
    links: tuple[TicketLink, ...]
    comments: tuple[TicketComment, ...]


@dataclass(frozen=True, slots=True)
class Move:
    """One write to a ticket's state and labels, after a `comment` if it has one."""

    state_id: str | None = None
    add: tuple[str, ...] = ()
    remove: tuple[str, ...] = ()
    comment: str | None = None
    # For people to read afterwards; the state is known by its id.
    state_name: str | None = field(default=None, compare=False)

    @property
    def edits(self) -> bool:
        return bool(self.state_id or self.add or self.remove)
