"""An operation reads in one snapshot, and renders its HTML after that snapshot has ended."""

from contextlib import nullcontext
from typing import Any

from graphql import ExecutionResult, OperationType, located_error

from api.context import Context, TooLarge
from api.execution.garbage import GARBAGE
from api.execution.graphql_internals import OnPage, execute
from api.execution.operation import Request
from api.execution.recording import record_mutations
from api.execution.rendering import RENDERER


async def read_and_render(
    request: Request, context: Context, event: Any = None, on_page: OnPage | None = None
) -> ExecutionResult:
    """Execute the request once. Raise `Overloaded` if too many bodies wait to be rendered."""
    operation, failed = request.operation, True
    plans = {} if operation.plans is None else operation.plans
    is_mutation = operation.type is OperationType.MUTATION
    middleware = [record_mutations] if is_mutation else None
    try:
        # A mutation has no snapshot, so that it sees its own writes.
        async with nullcontext() if is_mutation else context:
            if context.card_cache:
                await context.catch_up()
            result = await execute(
                operation.document,
                operation.name,
                request.variables,
                context,
                event,
                plans,
                middleware,
                on_page,
            )
        if result.data and context.pending_html:
            try:
                await RENDERER.render_all(context)
            except TooLarge as error:
                return ExecutionResult(None, [located_error(error)])
        failed = bool(result.errors)
        return result
    finally:
        if failed:
            GARBAGE.add(context.bytes_spent)
