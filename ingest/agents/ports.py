"""What agents need from storage. `model.store.agents` provides it."""

from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from datetime import datetime, timedelta
from typing import Protocol
from uuid import UUID

from model.agents.agent import AgentPolicy
from model.agents.job import Dispatched, WriteBack, WriteBackStatus
from model.items.keys import ScopeName
from model.tickets.ticket import Move, Ticket


class Ringing(Protocol):
    async def wait(self, seconds: float) -> bool: ...


class Watches(Protocol):
    async def observe(
        self,
        policy: AgentPolicy,
        tickets: Sequence[Ticket],
        read_number: int,
        others: Collection[UUID] = (),
    ) -> Dispatched: ...
    async def unblock(self, changed: Collection[UUID]) -> None: ...
    async def baseline(
        self, policy: AgentPolicy, scopes: Collection[ScopeName], at: datetime
    ) -> None: ...


class Outbox(Protocol):
    def listen(self) -> AbstractContextManager[Ringing]: ...
    async def claim(self, most: int, lease: timedelta) -> list[WriteBack]: ...
    async def next_due_in(self) -> float | None: ...
    async def renew(self, id: UUID, lease: timedelta) -> None: ...
    async def intend(self, id: UUID, move: Move) -> bool: ...
    async def postpone(self, id: UUID, error: str, backoff: timedelta) -> None: ...
    async def settle(
        self,
        id: UUID,
        status: WriteBackStatus,
        error: str | None = None,
        moved_at: datetime | None = None,
    ) -> None: ...


class JobUpkeep(Protocol):
    async def expire(self, policy: AgentPolicy) -> None: ...
    async def recheck(self, policy: AgentPolicy) -> None: ...
    async def prune(self) -> None: ...
