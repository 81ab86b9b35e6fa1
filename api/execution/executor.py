"""The executor runs a checked request, and gives its responses as JSON."""

import hashlib
from collections.abc import Hashable
from contextlib import aclosing, suppress
from functools import partial
from typing import Any

import orjson
from graphql import ExecutionResult, GraphQLError, OperationType, located_error

from api.batcher import Batcher
from api.context import Context
from api.dependencies import Dependencies
from api.execution import responses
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
        self._cache = ResponseCache()
        self._event_batcher = Batcher()
        self.log_followers = LogFollowers()
        self._new_context = partial(Context, dependencies, self.log_followers)

    async def execute(self, request: Request, grant: Grant) -> bytes:
        """Run a query or a mutation. This may raise `DatabaseDown` or `Overloaded`."""
        if request.operation.type is OperationType.QUERY:
            with suppress(SchemaChanged):
                return await self._execute_once(request, grant)
        return await self._execute_once(request, grant)

    async def _execute_once(self, request: Request, grant: Grant) -> bytes:
        operation = request.operation
        key = _response_key(request, request.variables, grant) if operation.is_cacheable else None
        if key in self._cache:
            revision = await self._dependencies.database.revision_of(grant.tenant_id)
            if cached := self._cache.get(key, revision):
                return cached
        is_mutation = operation.type is OperationType.MUTATION
        workload = Workload.GENERAL if is_mutation else Workload.READERS
        context = self._new_context(grant, routine=operation.is_cacheable, workload=workload)
        result = await read_and_render(request, context)
        # Where a part of a mutation was done, its client must get that part.
        if (outage := responses.outage_in(result)) and not (is_mutation and result.data):
            raise outage
        response = responses.encode(result)
        if key and not result.errors and context.revision is not None:
            self._cache.put(key, context.revision, response)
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
