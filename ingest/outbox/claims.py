"""Claims the entries that are due, and keeps each one's lease while it is sent."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractContextManager
from datetime import timedelta
from typing import Protocol, TypeVar

from ingest.lease import renewing
from model.outbox.entry import Entry

E = TypeVar("E", bound=Entry)
E_co = TypeVar("E_co", bound=Entry, covariant=True)

AT_ONCE = 4


class Listener(Protocol):
    async def wait(self, seconds: float) -> bool: ...


class Queue(Protocol[E_co]):
    def listen(self) -> AbstractContextManager[Listener]: ...
    async def claim(self, most: int, lease: timedelta) -> Sequence[E_co]: ...
    async def next_due_in(self) -> float | None: ...
    async def renew(self, entry: Entry, lease: timedelta) -> bool: ...


async def send_all(queue: Queue[E], send: Callable[[E], Awaitable[None]], lease: timedelta) -> None:
    """Run until cancelled. A slow entry holds up no other."""

    async def send_under_lease(entry: E) -> None:
        task = asyncio.current_task()

        async def renew() -> None:
            # Another worker has the entry now, so this one must not send it after a wait.
            if not await queue.renew(entry, lease) and task:
                task.cancel()

        async with renewing(renew, lease):
            await send(entry)

    sending: set[asyncio.Task[None]] = set()
    with queue.listen() as listener:
        async with asyncio.TaskGroup() as group:
            while True:
                room = AT_ONCE - len(sending := {task for task in sending if not task.done()})
                claimed = await queue.claim(room, lease)
                sending.update(group.create_task(send_under_lease(each)) for each in claimed)
                if len(sending) == AT_ONCE:
                    await asyncio.wait(sending, return_when=asyncio.FIRST_COMPLETED)
                else:
                    await listener.wait(min(await queue.next_due_in() or 1, 1))
