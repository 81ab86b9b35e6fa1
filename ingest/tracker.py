"""Declares what agents and the outbox need from a provider's client.

A handle here is a mirrored issue's, and has all three parts.
"""

from collections.abc import Sequence
from datetime import datetime
from typing import Protocol, runtime_checkable
from uuid import UUID

from ingest.advice import Advice
from model.items.item import Status
from model.items.keys import Handle, ScopeName
from model.outbox.entry import OutgoingComment
from model.tickets.details import TicketDetails, TicketFile
from model.tickets.edits import TicketEdit
from model.tickets.ticket import Ticket


class TicketReader(Protocol):
    """It reads issues live, with who did what to them.

    Nothing that it returns has a trace of an internal or restricted comment, or of its files.
    """

    async def tickets(self, handles: Sequence[Handle]) -> list[Ticket]:
        """Leave out any that the tracker does not have, or that the mirror would keep secret."""
        ...

    async def details(self, handle: Handle) -> TicketDetails | None: ...

    async def download(self, handle: Handle, file: TicketFile) -> bytes:
        """Fetch one of the files that `details` listed."""
        ...


class Writer(Protocol):
    """It sends each write once, and leaves retries to the outbox.

    It raises `Declined` where the provider will not do it, whatever is tried.
    """

    # The provider itself refuses a second comment with the same id.
    deduplicates_comments: bool

    async def comment(self, handle: Handle, comment: OutgoingComment) -> None:
        """Post it as text that commands nothing, in a way that `has_comment` can find."""
        ...

    async def has_comment(self, handle: Handle, id: UUID) -> bool:
        """Say, by a live read, whether the credential has posted the comment with this id."""
        ...

    async def statuses(self, ticket: Ticket) -> Sequence[Status]:
        """Return the ticket's status and those that one edit can give it. A forge has none."""
        ...

    async def edit(self, ticket: Ticket, edit: TicketEdit) -> datetime:
        """Set the status, add labels and then remove labels. Return the issue's new update time.

        A missing label is created. A repeat, or the removal of an absent label, is harmless.
        """
        ...

    async def assign(self, ticket: Ticket, identity: str | None) -> None:
        """Make this account, written as in `Person.identity`, the only assignee, or nobody."""
        ...

    async def advice(self, scopes: Sequence[ScopeName], accounts: Sequence[str]) -> list[Advice]:
        """Check, without writing, that writes would be taken and these agents can be assigned."""
        ...


@runtime_checkable
class AgentAware(Protocol):
    """This source's own requests depend on whether it has agents."""

    def enable_agents(self, accounts: Sequence[str]) -> None:
        """Call this before the first request."""
        ...
