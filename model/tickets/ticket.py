"""Describes a tracker's issue as the rules for agents see it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from model.items.item import Priority, Status
from model.items.keys import Handle

WAITING_AGENT = "waiting:agent"
WAITING_USER = "waiting:user"


class ActorKind(StrEnum):
    MEMBER = "MEMBER"
    GUEST = "GUEST"
    # This person has no account, or their words were synced from another service.
    EXTERNAL = "EXTERNAL"
    BOT = "BOT"
    # The tracker names nobody, as it may for an automation or a deleted account.
    UNNAMED = "UNNAMED"


@dataclass(frozen=True, slots=True)
class Actor:
    """`identities` are its id and email, in lower case."""

    kind: ActorKind
    name: str = ""
    identities: frozenset[str] = frozenset()
    # Laneway's own writes appear under this user, who may also be a person.
    is_credential: bool = False


class Field(StrEnum):
    TITLE = "title"
    DESCRIPTION = "description"
    PROJECT = "project"
    PRIORITY = "priority"


@dataclass(frozen=True, slots=True, kw_only=True)
class TicketEvent:
    """An event is one actor's history entry. The tracker may add to it until `ended_at`."""

    actor: Actor
    at: datetime
    ended_at: datetime
    state_id: str | None = None
    from_status: str | None = None
    # It assigned or delegated the ticket to these identities, and they still hold it.
    assigned: frozenset[str] = frozenset()
    # These are labels, in lower case.
    added: frozenset[str] = frozenset()
    removed: frozenset[str] = frozenset()
    edited: frozenset[Field] = frozenset()


@dataclass(frozen=True, slots=True)
class CommentInfo:
    """This is a comment without its text. `at` is when it was written or last edited."""

    id: str
    author: Actor
    created_at: datetime
    at: datetime


@dataclass(frozen=True, slots=True)
class Blocker:
    """This issue blocks a ticket and is not known to be closed. `id` is None if unreadable."""

    id: str | None
    name: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Ticket:
    """This is one live read of a ticket. `holders` are ids and emails, in lower case."""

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
    # A ticket is closed if it is completed, cancelled, archived or trashed.
    closed: bool
    holders: frozenset[str]
    creator: Actor
    blockers: tuple[Blocker, ...]
    comments: tuple[CommentInfo, ...]
    # The oldest event comes first.
    history: tuple[TicketEvent, ...]
    # The last change is so recent that the history may yet tell who made it.
    history_lags: bool
    created_at: datetime
    updated_at: datetime

    @property
    def last_move(self) -> TicketEvent | None:
        """Return the event that put it in its state, if the history has it."""
        last = next((event for event in reversed(self.history) if event.state_id), None)
        return last if last and last.state_id == self.status.id else None

    @property
    def waiting(self) -> frozenset[str]:
        """Return which of the two waiting labels it has, however they are capitalised."""
        return frozenset(map(folded, self.labels)) & {WAITING_AGENT, WAITING_USER}


def folded(label: str) -> str:
    return label.strip().lower()


@dataclass(frozen=True, slots=True)
class TicketLink:
    title: str
    url: str


@dataclass(frozen=True, slots=True)
class Attachment:
    """`at` is when it last changed."""

    title: str
    url: str
    author: Actor
    at: datetime


@dataclass(frozen=True, slots=True)
class TicketComment:
    info: CommentInfo
    body: str


@dataclass(frozen=True, slots=True, kw_only=True)
class TicketProject:
    name: str
    description: str
    url: str
    labels: tuple[str, ...]
    links: tuple[TicketLink, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class TicketDetails:
    """This is a ticket with all its text, whoever wrote it. An agent gets a `ScreenedTicket`."""

    ticket: Ticket
    url: str
    branch_name: str
    assignee_email: str | None
    project: TicketProject | None
    attachments: tuple[Attachment, ...]
    comments: tuple[TicketComment, ...]


@dataclass(frozen=True, slots=True)
class ScreenedComment:
    author: str
    body: str
    created_at: datetime
    outside: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class ScreenedTicket:
    """This is what an agent is told. `ticket` is the read that it came from, unscreened."""

    ticket: Ticket
    title: str
    title_outside: bool
    description: str
    description_outside: bool
    url: str
    branch_name: str
    assignee_email: str | None
    labels: tuple[str, ...]
    project: TicketProject | None
    links: tuple[TicketLink, ...]
    outside_links: tuple[TicketLink, ...]
    comments: tuple[ScreenedComment, ...]


@dataclass(frozen=True, slots=True)
class Move:
    """A move is one write to a ticket's state and labels, after a `comment` if it has one."""

    state_id: str | None = None
    add: tuple[str, ...] = ()
    remove: tuple[str, ...] = ()
    comment: str | None = None
    # The name is only for people to read afterwards; the state is known by its id.
    state_name: str | None = field(default=None, compare=False)

    @property
    def edits(self) -> bool:
        return bool(self.state_id or self.add or self.remove)
