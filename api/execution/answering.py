"""One execution from start to end: read in a snapshot, then render."""

from contextlib import nullcontext
from typing import Any

from graphql import ExecutionResult, OperationType, located_error

from api.context import Context, TooLarge
from api.execution.columns import ColumnExecutor, execute
from api.execution.garbage import GARBAGE
from api.execution.operation import Request
from api.execution.rendering import RENDERER
from model.store.board import log


async def result_of(
    request: Request,
    context: Context,
    event: Any = None,
    executor: type[ColumnExecutor] = ColumnExecutor,
) -> ExecutionResult:
    """A mutation has no snapshot, so that it sees its own writes. Raises `Overloaded`."""
    result = None
    try:
        result = await _read_and_render(request, context, event, executor)
        return result
    finally:
        if not result or result.errors:
            GARBAGE.expect(context.bytes_spent)


async def _read_and_render(
    request: Request, context: Context, event: Any, executor: type[ColumnExecutor]
) -> ExecutionResult:
    is_mutation = request.operation.type is OperationType.MUTATION
    async with nullcontext() if is_mutation else context:
        if request.operation.revisioned:
            context.revision = await context.read(log.head)
        result = await execute(request, context, event, executor)
    if result.data and context.pending_html:
        try:
            await RENDERER.render_all(context)
        except TooLarge as error:
            return ExecutionResult(None, [located_error(error)])
    return result
