"""Reads one connection's tickets as the rules see them.

A forge's labels are statuses there, and what Laneway wrote for a person is that person's doing.
"""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from ingest.tracker import TicketReader
from model.agents.agent import AgentPolicy
from model.items.keys import Handle, ScopeName
from model.tickets.board_writes import BoardWrite, as_asked, details_as_asked
from model.tickets.details import TicketDetails, TicketFile
from model.tickets.label_workflow import with_label_statuses
from model.tickets.ticket import Ticket

# It returns people's writes to these issues, by provider id.
LoadWrites = Callable[[Sequence[Handle]], Awaitable[Mapping[str, Sequence[BoardWrite]]]]


@dataclass(frozen=True, slots=True)
class Tickets:
    """Writes are loaded after the read, so that they include every one that it has an echo of."""

    reader: TicketReader
    policy: AgentPolicy
    load_writes: LoadWrites
    find_scope: Callable[[ScopeName], Awaitable[ScopeName | None]]

    async def tickets(self, handles: Sequence[Handle]) -> list[Ticket]:
        if not handles:
            return []
        tickets, writes = await self.reader.tickets(handles), await self.load_writes(handles)
        return [self._with_status(as_asked(each, writes.get(each.id, ()))) for each in tickets]

    async def details(self, handle: Handle) -> TicketDetails | None:
        if not (details := await self.reader.details(handle)):
            return None
        writes = await self.load_writes([handle])
        details = details_as_asked(details, writes.get(details.ticket.id, ()))
        return replace(details, ticket=self._with_status(details.ticket))

    async def sees_scope_of(self, handle: Handle) -> bool:
        return await self.find_scope(handle.scope) is not None

    async def download(self, handle: Handle, file: TicketFile) -> bytes:
        return await self.reader.download(handle, file)

    def _with_status(self, ticket: Ticket) -> Ticket:
        return ticket if self.policy.has_statuses else with_label_statuses(ticket, self.policy)
