"""Runs the query that an export names, in one snapshot, and writes its answer to a sheet."""

from collections.abc import Awaitable, Callable
from inspect import isawaitable
from typing import Any

from api.context import Context
from api.execution import responses
from api.execution.graphql_internals import execute
from api.execution.operation import Rejected, prepare
from api.export.arguments import Query, payload_for
from api.export.events import write_events
from api.export.items import LISTS, write_items
from api.export.sheet import Sheet
from api.export.tables import TABLES

Writer = Callable[[Context, Any, Sheet], Awaitable[None]]

# Each of these is given what its field's resolver returned, and reads all pages of that list.
_PAGED: dict[str, Writer] = {**dict.fromkeys(LISTS, write_items), "events": write_events}
EXPORTS = sorted([*_PAGED, *TABLES])


async def export(context: Context, field: str, query: Query, sheet: Sheet) -> None:
    """Go through the API, so that arguments, roles and errors are its own."""
    table = TABLES.get(field)
    payload = payload_for(field, table.fields if table else "__typename", query)
    request, resolved = prepare(payload, context.grant.role), []

    async def keep(resolve: Any, root: Any, info: Any, **arguments: Any) -> Any:
        value = resolve(root, info, **arguments)
        resolved.append(await value if isawaitable(value) else value)
        return resolved[-1]

    async with context:
        document, middleware = request.operation.document, None if table else [keep]
        result = await execute(document, None, request.variables, context, None, {}, middleware)
        if result.errors or not result.data:
            raise responses.outage_in(result) or Rejected(*result.errors or ())
        if table:
            sheet.write(table.lines(result.data[field]))
        else:
            await _PAGED[field](context, resolved[0], sheet)
