"""Describes a ticket's text and files: as its tracker has them, and as an agent is told."""

import hashlib
from dataclasses import dataclass
from datetime import datetime

from model.tickets.ticket import (
    Actor,
    CommentInfo,
    Ticket,
)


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


@dataclass(frozen=True, slots=True, kw_only=True)
class TicketFile:
    """This file was uploaded to the tracker. `source` tells its reader where to fetch it.

    One that is only a part of the description or of a comment has a `mention`: its address as that
    text spells it. It goes wherever that text goes.
    """

    name: str
    source: str
    author: Actor
    at: datetime
    mention: str | None = None

    @property
    def id(self) -> str:
        """Return a name that is the same in every read, as a signed `source` is not."""
        return hashlib.sha256((self.mention or self.source).encode()).hexdigest()[:20]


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
    files: tuple[TicketFile, ...] = ()


@dataclass(frozen=True, slots=True)
class ScreenedFile:
    file: TicketFile
    outside: bool


@dataclass(frozen=True, slots=True)
class ScreenedComment:
    id: str
    author: str
    body: str
    created_at: datetime
    outside: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class ScreenedTicket:
    """This is what an agent is told. `ticket` is the read that it came from, unscreened."""

    ticket: Ticket
    tracker: str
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
    files: tuple[ScreenedFile, ...] = ()
