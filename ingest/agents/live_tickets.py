"""A tenant's agents, and the connections through which their tickets are read."""

import asyncio
from collections.abc import Awaitable
from dataclasses import dataclass
from typing import TypeVar
from uuid import UUID

from api.context import Context
from ingest.errors import ProviderError
from ingest.pipeline.batch import describe
from ingest.source import TicketClient
from model.agents.agent import Agent, AgentPolicy
from model.errors import Refused
from model.store.agents.snapshots import approval_now
from model.store.db.database import Store
from model.tickets.screening import screen
from model.tickets.ticket import ScreenedTicket
from model.tickets.trigger import GONE, Verdict, trigger

T = TypeVar("T")

READ_SECONDS = 20


class Unread(Refused):
    """The tracker did not answer."""


@dataclass(frozen=True)
class TicketReader:
    """Reads tickets for runners, which are given nothing that has not been screened."""

    store: Store
    policy: AgentPolicy
    connection_id: UUID
    desk: TicketClient

    async def screened(self, id: str) -> ScreenedTicket | None:
        if not (details := await self.desk.details(id)):
            return None
        async with self.store.snapshot() as tx:
            approval, own = await approval_now(tx, self.connection_id, self.policy, details.ticket)
        # A long thread takes a while to screen, and the server must go on answering.
        return await asyncio.to_thread(screen, details, self.policy, approval, own)

    async def verdict_if_requeued(self, id: str) -> Verdict:
        for ticket in await self.desk.tickets([id]):
            async with self.store.snapshot() as tx:
                approval, _ = await approval_now(tx, self.connection_id, self.policy, ticket)
            return trigger(ticket, self.policy, approval, requeued=True)
        return GONE


@dataclass(frozen=True)
class Staff:
    store: Store
    policy: AgentPolicy
    desks: dict[UUID, TicketClient]

    def named_or_all(self, name: str | None) -> tuple[Agent, ...]:
        return self.policy.agents if name is None else (self.policy.named(name),)

    def desk(self, connection_id: UUID) -> TicketReader:
        if connection_id not in self.desks:
            raise Refused("this server has no agents for the tracker that the ticket is in")
        return TicketReader(self.store, self.policy, connection_id, self.desks[connection_id])


def staff_of(context: Context) -> Staff:
    desks = {
        connector.connection.id: connector.ticket_client
        for connector in context.connectors
        if connector.ticket_client
    }
    policy = next(
        (connector.agents for connector in context.connectors if connector.ticket_client),
        AgentPolicy(),
    )
    return Staff(context.store, policy, desks)


async def read_live(read: Awaitable[T]) -> T:
    try:
        async with asyncio.timeout(READ_SECONDS):
            return await read
    except TimeoutError:
        raise Unread("the ticket could not be read: the tracker is slow or rate limited") from None
    except (ProviderError, KeyError, TypeError, ValueError) as error:
        raise Unread(f"the ticket could not be read: {describe(error)}") from None
