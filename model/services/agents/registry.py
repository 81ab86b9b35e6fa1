"""Holds a tenant's agents, and the trackers from which their tickets are read live."""

import asyncio
from collections.abc import Awaitable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar
from uuid import UUID

from model.agents.agent import Agent, AgentPolicy
from model.errors import Refused
from model.items.keys import Handle
from model.services.agents.detection import Detection
from model.services.pulls.forges import Forge
from model.store.db.database import Store
from model.tickets.details import ScreenedTicket, TicketDetails, TicketFile
from model.tickets.screening import screen
from model.tickets.ticket import Ticket
from model.tickets.trigger import GONE, Verdict, trigger

T = TypeVar("T")

LIVE_READ_SECONDS = 20
DOWNLOAD_SECONDS = 90


class TicketUnavailable(Refused):
    """The tracker did not answer."""


class ReadLive(Protocol):
    async def __call__(
        self, read: Awaitable[T], what: str = "ticket", seconds: float = LIVE_READ_SECONDS
    ) -> T:
        """Return its result in time, or raise `TicketUnavailable`."""
        ...


class Tracker(Protocol):
    """A tracker is one connection, with the agents' policy as it holds there."""

    @property
    def policy(self) -> AgentPolicy: ...
    async def tickets(self, handles: Sequence[Handle]) -> list[Ticket]: ...
    async def details(self, handle: Handle) -> TicketDetails | None: ...
    async def sees_scope_of(self, handle: Handle) -> bool: ...
    async def download(self, handle: Handle, file: TicketFile) -> bytes: ...


@dataclass(frozen=True)
class AgentRegistry:
    """`trackers` are the connections at which an agent has an account, by their ids."""

    store: Store
    policy: AgentPolicy
    trackers: Mapping[UUID, Tracker]
    forges: Mapping[UUID, Forge]
    read_live: ReadLive

    def named_or_all(self, name: str | None) -> tuple[Agent, ...]:
        return self.policy.agents if name is None else (self.policy.named(name),)

    def policy_at(self, connection_id: UUID) -> AgentPolicy:
        tracker = self.trackers.get(connection_id)
        return tracker.policy if tracker else self.policy

    async def screened(self, connection_id: UUID, handle: Handle) -> ScreenedTicket | None:
        """Read a ticket for a runner, which is given nothing that has not been screened."""
        return await self.read_live(self._screened(connection_id, handle))

    async def sees_scope_of(self, connection_id: UUID, handle: Handle) -> bool:
        return await self.read_live(self._tracker(connection_id).sees_scope_of(handle))

    async def file(self, connection_id: UUID, handle: Handle, file_id: str) -> bytes | None:
        """Fetch a file, if it is one of those that screening lets through now."""
        screened = await self.screened(connection_id, handle)
        for each in screened.files if screened else ():
            if each.file.id == file_id:
                fetching = self._tracker(connection_id).download(handle, each.file)
                return await self.read_live(fetching, "file", DOWNLOAD_SECONDS)
        return None

    async def verdict_if_requeued(self, connection_id: UUID, handle: Handle) -> Verdict:
        return await self.read_live(self._verdict_if_requeued(connection_id, handle))

    async def _screened(self, connection_id: UUID, handle: Handle) -> ScreenedTicket | None:
        tracker = self._tracker(connection_id)
        if not (details := await tracker.details(handle)):
            return None
        async with self.store.snapshot() as tx:
            known = await Detection(connection_id).judge(tx, tracker.policy, details.ticket)
        # A long thread takes a while to screen, and the server must go on answering.
        return await asyncio.to_thread(
            screen, details, tracker.policy, known.approval, known.own_comments
        )

    async def _verdict_if_requeued(self, connection_id: UUID, handle: Handle) -> Verdict:
        tracker = self._tracker(connection_id)
        for ticket in await tracker.tickets([handle]):
            async with self.store.snapshot() as tx:
                known = await Detection(connection_id).judge(tx, tracker.policy, ticket)
            return trigger(known.ticket, tracker.policy, known.approval, requeued=True)
        return GONE

    def _tracker(self, connection_id: UUID) -> Tracker:
        if connection_id not in self.trackers:
            raise Refused("this server has no agents for the tracker that the ticket is in")
        return self.trackers[connection_id]
