"""Holds a tenant's agents, and the trackers from which their tickets are read live."""

import asyncio
from collections.abc import Awaitable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar
from uuid import UUID

from model.agents.agent import Agent, AgentPolicy
from model.errors import Refused
from model.services.agents.detection import Detection
from model.store.db.database import Store
from model.tickets.screening import screen
from model.tickets.ticket import ScreenedTicket, Ticket, TicketDetails
from model.tickets.trigger import GONE, Verdict, trigger

T = TypeVar("T")

LIVE_READ_SECONDS = 20


class TicketUnavailable(Refused):
    """The tracker did not answer."""


class ReadLive(Protocol):
    async def __call__(self, read: Awaitable[T]) -> T:
        """Return its result within `LIVE_READ_SECONDS`, or raise `TicketUnavailable`."""
        ...


class TicketReader(Protocol):
    async def tickets(self, ids: Sequence[str]) -> list[Ticket]: ...
    async def details(self, id: str) -> TicketDetails | None: ...


@dataclass(frozen=True)
class AgentRegistry:
    """`readers` has one entry for each connection, by its id."""

    store: Store
    policy: AgentPolicy
    readers: Mapping[UUID, TicketReader]
    read_live: ReadLive

    def named_or_all(self, name: str | None) -> tuple[Agent, ...]:
        return self.policy.agents if name is None else (self.policy.named(name),)

    async def screened(self, connection_id: UUID, id: str) -> ScreenedTicket | None:
        """Read a ticket for a runner, which is given nothing that has not been screened."""
        return await self.read_live(self._screened(connection_id, id))

    async def verdict_if_requeued(self, connection_id: UUID, id: str) -> Verdict:
        return await self.read_live(self._verdict_if_requeued(connection_id, id))

    async def _screened(self, connection_id: UUID, id: str) -> ScreenedTicket | None:
        if not (details := await self._reader(connection_id).details(id)):
            return None
        async with self.store.snapshot() as tx:
            approval, own = await Detection(connection_id).approval(tx, self.policy, details.ticket)
        # A long thread takes a while to screen, and the server must go on answering.
        return await asyncio.to_thread(screen, details, self.policy, approval, own)

    async def _verdict_if_requeued(self, connection_id: UUID, id: str) -> Verdict:
        for ticket in await self._reader(connection_id).tickets([id]):
            async with self.store.snapshot() as tx:
                approval, _ = await Detection(connection_id).approval(tx, self.policy, ticket)
            return trigger(ticket, self.policy, approval, requeued=True)
        return GONE

    def _reader(self, connection_id: UUID) -> TicketReader:
        if connection_id not in self.readers:
            raise Refused("this server has no agents for the tracker that the ticket is in")
        return self.readers[connection_id]
