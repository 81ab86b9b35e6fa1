"""Reads tickets for someone who is waiting: within a time limit, and with errors fit to show."""

import asyncio
from collections.abc import Awaitable, Sequence
from typing import TypeVar

from ingest.errors import ProviderError, describe
from ingest.source import TicketClient
from model.services.agents.registry import LIVE_READ_SECONDS, TicketUnavailable
from model.tickets.ticket import Ticket, TicketDetails

T = TypeVar("T")


class LiveTickets:
    def __init__(self, client: TicketClient) -> None:
        self._client = client

    async def tickets(self, ids: Sequence[str]) -> list[Ticket]:
        return await _in_time(self._client.tickets(ids))

    async def details(self, id: str) -> TicketDetails | None:
        return await _in_time(self._client.details(id))


async def _in_time(read: Awaitable[T]) -> T:
    try:
        async with asyncio.timeout(LIVE_READ_SECONDS):
            return await read
    except TimeoutError:
        why = "the tracker is slow or rate limited"
    except (ProviderError, KeyError, TypeError, ValueError) as error:
        why = describe(error)
    raise TicketUnavailable(f"the ticket could not be read: {why}")
