"""A subscription's events are executed here. Small ones from one change go in one batch."""

import asyncio
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from graphql import ExecutionResult

from api.batcher import Batcher
from api.context import Context
from api.execution import responses
from api.execution.graphql_internals import EventBatch
from api.execution.operation import Request
from api.execution.read_and_render import read_and_render
from api.live.log_follower import POLL_SECONDS
from model.chunks import chunks
from model.errors import DatabaseDown, Overloaded

# A batch holds at most the product of these in cards.
MOST_CARDS_TO_BATCH = 10
MOST_EVENTS_IN_BATCH = 100


@dataclass(frozen=True, slots=True)
class EventExecutor:
    """Events with equal response keys can share a batch, whichever view they come from."""

    batcher: Batcher
    response_key: Hashable
    request: Request
    new_context: Callable[[], Context]

    async def execute(self, event: Any) -> ExecutionResult:
        """Retry through an outage, so that no event is dropped."""
        while True:
            try:
                result = await read_and_render(self.request, self.new_context(), event)
                if not responses.outage_in(result):
                    return result
            except (DatabaseDown, Overloaded):
                pass
            await asyncio.sleep(POLL_SECONDS)

    async def execute_batched(self, event: Any, cards: int) -> bytes | None:
        """Return the event's message, or None if that is past the limits of a response."""
        if cards > MOST_CARDS_TO_BATCH:
            return await self._execute_alone(event)
        messages = await self.batcher.submit(self.response_key, self._execute_batch, [event])
        message: bytes | None = messages[0]
        return message

    async def _execute_alone(self, event: Any) -> bytes | None:
        return responses.encode_unless_too_large(await self.execute(event))

    async def _execute_batch(self, events: Sequence[Any]) -> list[bytes | None]:
        messages: list[bytes | None] = []
        for chunk in chunks(events, MOST_EVENTS_IN_BATCH):
            batch = EventBatch(chunk)
            result = await self.execute(batch)
            if result.errors or not result.data:
                # Each event has its own errors, and its own allowance of objects.
                messages += [await self._execute_alone(event) for event in batch]
                continue
            [(key, values)] = result.data.items()
            parts = (ExecutionResult({key: value}) for value in values)
            messages += map(responses.encode_unless_too_large, parts)
        return messages
