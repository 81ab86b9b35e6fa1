"""Sends a transaction's postponed writes in the background, so that Python can work meanwhile."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Any

# A write is a statement and its arguments.
Write = tuple[Any, ...]


class PostponedWrites:
    """Ordered writes go before any later statement. Spare ones go whenever nothing else is sent."""

    def __init__(self, run: Callable[..., Awaitable[object]]) -> None:
        self._run = run
        self.ordered: deque[Write] = deque()
        self.spare: deque[Write] = deque()
        self._sender: asyncio.Task[None] | None = None
        self._is_awaited = False

    def start(self) -> None:
        """Begin sending. A failure ends that, and the next `finish` raises it."""
        is_idle = not self._sender or (self._sender.done() and not self._sender.exception())
        if is_idle and (self.ordered or self.spare):
            self._is_awaited = False
            self._sender = asyncio.create_task(self._send_until_awaited())

    async def finish(self, *, with_spare: bool = False) -> None:
        """Return once the ordered writes have run, and the connection is free."""
        if self._sender:
            self._is_awaited = True
            await self._sender
            self._sender = None
        while writes := self.ordered or (self.spare if with_spare else None):
            await self._run(*writes.popleft())

    async def abandon(self) -> None:
        """Stop sending, so that the transaction can be rolled back."""
        if sender := self._sender:
            sender.cancel()
            await asyncio.gather(sender, return_exceptions=True)

    async def _send_until_awaited(self) -> None:
        while not self._is_awaited and (writes := self.ordered or self.spare):
            await self._run(*writes.popleft())
