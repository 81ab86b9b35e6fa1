"""Decides how much to ask a provider for at once."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from ingest.errors import ProviderError, TooHeavy

T = TypeVar("T")
R = TypeVar("R")

# After this many full requests in a row, a size that has shrunk grows by a quarter.
SUCCESSES_TO_GROW = 20


class BatchSize:
    """It halves a request that the provider finds too heavy, and remembers what worked.

    A size at which nothing works says nothing of sizes, so an outage leaves it as it was.
    """

    def __init__(self, most: int) -> None:
        self.size = self._most = most
        self._successes = 0

    async def ask(self, wanted: int, send: Callable[[int], Awaitable[R]]) -> R:
        """Call `send` with a size of at most `wanted`."""
        size = first = min(wanted, self.size)
        while True:
            try:
                reply = await send(size)
            except TooHeavy as refusal:
                if size == 1:
                    # It is no longer a matter of size, so no caller should halve it further.
                    raise ProviderError(str(refusal)) from None
                size //= 2
            else:
                self._learn(size, refused=size < first)
                return reply

    async def split(
        self, rows: Sequence[T], send: Callable[[Sequence[T]], Awaitable[R]]
    ) -> list[R]:
        """Call `send` with each part of `rows` in turn."""
        replies: list[R] = []

        async def send_part(size: int) -> None:
            nonlocal rows
            replies.append(await send(rows[:size]))
            rows = rows[size:]

        while rows:
            await self.ask(len(rows), send_part)
        return replies

    def _learn(self, size: int, *, refused: bool) -> None:
        if refused:
            self.size, self._successes = size, 0
        elif size == self.size:
            self._successes += 1
        if self._successes >= SUCCESSES_TO_GROW:
            self.size, self._successes = min(self._most, self.size + max(1, self.size // 4)), 0
