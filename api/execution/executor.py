"""The executor runs a checked request, and gives its responses as JSON."""

import hashlib
from collections.abc import Hashable
from contextlib import aclosing, suppress
from functools import partial
from typing import Any

import orjson
from graphql import ExecutionResult, GraphQLError, OperationType, located_error

from api.batcher import Batcher
from api.card_cache import CardCache
from api.context import Context
from api.dependencies import Dependencies
from api.execution import responses
from api.execution.card_warmer import CardWarmer
from api.execution.coalescer import Coalescer
from api.execution.events import EventExecutor
from api.execution.graphql_internals import open_event_stream
from api.execution.operation import Rejected, Request
from api.execution.read_and_render import read_and_render
from api.execution.response_cache import ResponseCache
from api.live.event_stream import EventStream
from api.live.log_follower import LogFollowers
from api.live.subscriber_broadcast import MessageWriter
from model.access.roles import Grant
from model.errors import SchemaChanged
from model.store.db.pools import Workload


class Executor:
    def __init__(self, dependencies: Dependencies) -> None:
        self._dependencies = dependencies
        self._responses = ResponseCache()
        self.card_cache = CardCache()
        self._coalescer = Coalescer()
        self._event_batcher = Batcher()
        self.log_followers = LogFollowers()
        self._new_context = partial(Context, dependencies, self.log_followers)
        self._cached_context = partial(self._new_context, routine=True, card_cache=self.card_cache)
        self.warmer = CardWarmer(self.card_cache, self._cached_context)

    async def execute(self, request: Request, grant: Grant) -> bytes:
        """Run a query or a mutation. This may raise `DatabaseDown` or `Overloaded`."""
        if not request.operation.is_cacheable:
            return await self._execute(request, grant, None)
        key = _response_key(request, request.variables, grant)
        return await self._coalescer.run(key, partial(self._execute_cached, request, grant, key))

    async def _execute_cached(self, request: Request, grant: Grant, key: Hashable) -> bytes:
        cached_at = self._responses.revision_of(key)
        # Where the log is known to have moved on, asking for its revision would only cost time.
        if cached_at is not None and cached_at >= self.log_followers.revision(grant.tenant_id):
            revision = await self._dependencies.database.revision_of(grant.tenant_id)
            if cached := self._responses.get(key, revision):
                return cached
        return await self._execute(request, grant, key)

    async def _execute(self, request: Request, grant: Grant, key: Hashable) -> bytes:
        if request.operation.type is OperationType.QUERY:
            with suppress(SchemaChanged):
                return await self._execute_once(request, grant, key)
        return await self._execute_once(request, grant, key)

    async def _execute_once(self, request: Request, grant: Grant, key: Hashable) -> bytes:
        is_mutation = request.operation.type is OperationType.MUTATION
        if key:
            context = self._cached_context(grant)
            result = await read_and_render(request, context, on_page=self.warmer.note_read)
        else:
            workload = Workload.GENERAL if is_mutation else Workload.READERS
            context = self._new_context(grant, workload=workload)
            result = await read_and_render(request, context)
        # Where a part of a mutation was done, its client must get that part.
        if (outage := responses.outage_in(result)) and not (is_mutation and result.data):
            raise outage
        response = responses.encode(result)
        if not result.errors and context.revision is not None:
            self._responses.put(key, context.revision, response)
        return response

    async def subscribe(self, request: Request, grant: Grant, writer: MessageWriter) -> None:
        """Send a subscription's events. This may raise `Rejected` or `ConnectionError` any time."""
        operation, variables = request.operation, request.variables
        inner = {name: variables[name] for name in operation.inner_variables if name in variables}
        key = _response_key(request, inner, grant)
        new_context = partial(self._new_context, grant, routine=True)
        events = EventExecutor(self._event_batcher, key, request, new_context)
        stream = await open_event_stream(
            operation.document, operation.name, variables, self._new_context(grant)
        )
        if isinstance(stream, ExecutionResult):
            raise Rejected(*stream.errors or ())
        try:
            if isinstance(stream, EventStream):
                return await stream.send_to(writer, key, events.execute_batched)
            async with aclosing(stream):
                async for event in stream:
                    await writer.send(responses.encode(await events.execute(event)))
                    await writer.drain()
        except ConnectionError:
            raise
        except Exception as error:
            raise Rejected(located_error(error, path=["subscription"])) from None


def _response_key(request: Request, variables: dict[str, Any], grant: Grant) -> Hashable:
    """Requests share a response or a broadcast only where this is equal. Fields differ by role."""
    try:
        values = orjson.dumps(variables, option=orjson.OPT_SORT_KEYS)
    except orjson.JSONEncodeError:
        raise Rejected(GraphQLError("a variable is too large or nested too deeply")) from None
    return grant.tenant_id, grant.role, request.operation.digest, hashlib.sha256(values).digest()
