"""Executes subscriptions' events. The small ones that one change makes go through together."""

import asyncio
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any

from graphql import ExecutionResult, GraphQLList

from api.batcher import Batcher
from api.context import Context
from api.execution import results
from api.execution.answering import result_of
from api.execution.columns import ColumnExecutor
from api.execution.operation import Request
from api.live.log_tail import POLL_SECONDS
from model.errors import DatabaseDown, Overloaded

# Together, events hold at most the product of these in cards.
SMALL = 10
MOST_TOGETHER = 100


class _Several(list[Any]):
    """Events, standing where one would."""


class _SeveralExecutor(ColumnExecutor):
    def complete_value(
        self, return_type: Any, fields: Any, info: Any, path: Any, result: Any, position: Any
    ) -> Any:
        if isinstance(result, _Several):
            return_type, result = GraphQLList(return_type), list(result)
        return super().complete_value(return_type, fields, info, path, result, position)


class Events:
    """Of one `manner`: a tenant, a role, a document and the variables used below its root."""

    def __init__(
        self, gathering: Batcher, manner: Hashable, request: Request, new: Callable[[], Context]
    ) -> None:
        self._gather = partial(gathering.ask, manner, self._show_all)
        self._request = request
        self._new_context = new

    async def show(self, event: Any) -> bytes:
        return results.encoded(await self._execute(event, ColumnExecutor))

    async def show_change(self, event: Any, cards: int) -> bytes | None:
        """None where it is past the limits of an answer."""
        if cards > SMALL:
            return await self._show_one(event)
        message: bytes | None = (await self._gather([event]))[0]
        return message

    async def _show_one(self, event: Any) -> bytes | None:
        return results.encoded_unless_too_large(await self._execute(event, ColumnExecutor))

    async def _show_all(self, events: Sequence[Any]) -> list[bytes | None]:
        messages: list[bytes | None] = []
        for start in range(0, len(events), MOST_TOGETHER):
            several = _Several(events[start : start + MOST_TOGETHER])
            result = await self._execute(several, _SeveralExecutor)
            if result.errors or not result.data:
                # Each has its own errors, and its own allowance of objects.
                messages += [await self._show_one(event) for event in several]
                continue
            [(key, values)] = result.data.items()
            parts = (ExecutionResult({key: value}) for value in values)
            messages += map(results.encoded_unless_too_large, parts)
        return messages

    async def _execute(self, event: Any, executor: type[ColumnExecutor]) -> ExecutionResult:
        """An event is never dropped for an outage: it waits."""
        while True:
            try:
                result = await result_of(self._request, self._new_context(), event, executor)
                if not results.outage_in(result):
                    return result
            except (DatabaseDown, Overloaded):
                pass
            await asyncio.sleep(POLL_SECONDS)
