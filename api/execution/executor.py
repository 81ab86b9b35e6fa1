"""Runs a checked request, and gives its results as JSON."""

import hashlib
from collections.abc import Hashable
from contextlib import aclosing, suppress
from functools import partial
from inspect import isawaitable
from typing import Any

import graphql
import orjson
from graphql import ExecutionResult, GraphQLError, OperationType
from graphql.execution import Executor, create_source_event_stream

from api.batcher import Batcher
from api.context import Context
from api.dependencies import Dependencies
from api.execution import results
from api.execution.answering import result_of
from api.execution.events import Events
from api.execution.operation import SCHEMA, Rejected, Request
from api.execution.response_cache import Answers
from api.live.broadcast import Outlet
from api.live.log_tail import Tails
from api.live.views import Following
from model.access.roles import Grant
from model.errors import SchemaChanged
from model.store.db.pools import Workload


class Runner:
    def __init__(self, dependencies: Dependencies) -> None:
        self._dependencies = dependencies
        self._answers = Answers()
        self._batcher = Batcher()
        self.tails = Tails()

    async def answer(self, request: Request, grant: Grant) -> bytes:
        """A query or a mutation. Raises `DatabaseDown` or `Overloaded`."""
        if request.operation.type is OperationType.QUERY:
            with suppress(SchemaChanged):
                return await self._answer(request, grant)
        return await self._answer(request, grant)

    async def _answer(self, request: Request, grant: Grant) -> bytes:
        operation = request.operation
        key = _identity(request, request.variables, grant) if operation.revisioned else None
        if key in self._answers:
            now = await self._dependencies.database.revision_of(grant.tenant_id)
            if kept := self._answers.get(key, now):
                return kept
        is_mutation = operation.type is OperationType.MUTATION
        workload = Workload.GENERAL if is_mutation else Workload.READERS
        context = Context(
            self._dependencies, self.tails, grant, routine=operation.revisioned, workload=workload
        )
        result = await result_of(request, context)
        # Where a part of a mutation was done, its client must get that part.
        if (outage := results.outage_in(result)) and not (is_mutation and result.data):
            raise outage
        answer = results.encoded(result)
        if key and not result.errors and context.revision is not None:
            self._answers.keep(key, context.revision, answer)
        return answer

    async def follow(self, request: Request, grant: Grant, outlet: Outlet) -> None:
        """A subscription. Raises `Rejected`, at once or later, or `ConnectionError`."""
        inner = {
            name: request.variables[name]
            for name in request.operation.inner_variables
            if name in request.variables
        }
        manner = _identity(request, inner, grant)
        new_context = partial(Context, self._dependencies, self.tails, grant, routine=True)
        events = Events(self._batcher, manner, request, new_context)
        source = await self._source(request, grant)
        try:
            if isinstance(source, Following):
                return await source.send_to(outlet, manner, events.show_change)
            async with aclosing(source):
                async for event in source:
                    await outlet.send(await events.show(event))
                    await outlet.drain()
        except ConnectionError:
            raise
        except Exception as error:
            raise Rejected(graphql.located_error(error, path=["subscription"])) from None

    async def _source(self, request: Request, grant: Grant) -> Any:
        executor = Executor.build(
            SCHEMA,
            request.operation.document,
            context_value=Context(self._dependencies, self.tails, grant),
            raw_variable_values=request.variables,
            operation_name=request.operation.name,
        )
        if isinstance(executor, list):
            raise Rejected(*executor)
        stream: Any = create_source_event_stream(executor)
        stream = await stream if isawaitable(stream) else stream
        if isinstance(stream, ExecutionResult):
            raise Rejected(*stream.errors or ())
        return stream


def _identity(request: Request, variables: dict[str, Any], grant: Grant) -> Hashable:
    """Requests share an answer or a broadcast only where this is equal. Fields differ by role."""
    try:
        values = orjson.dumps(variables, option=orjson.OPT_SORT_KEYS)
    except orjson.JSONEncodeError:
        raise Rejected(GraphQLError("a variable is too large or nested too deeply")) from None
    return grant.tenant_id, grant.role, request.operation.digest, hashlib.sha256(values).digest()
