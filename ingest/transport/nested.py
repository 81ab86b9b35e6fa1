"""Pages a GraphQL connection that is nested in an item to its end."""

from collections.abc import Awaitable, Callable

from ingest.errors import ProviderError
from ingest.transport.json_fields import Json, has_more, next_cursor, nodes


async def complete(connection: Json, after: Callable[[str], Awaitable[Json | None]]) -> None:
    """Add every further node to `connection`. `after` gives the page that follows a cursor."""
    page: Json | None = connection
    seen: set[str] = set()
    while has_more(page):
        cursor = next_cursor(page)
        if not cursor or cursor in seen:
            raise ProviderError(
                "a nested list says hasNextPage, but its cursor is empty or repeats"
            )
        seen.add(cursor)
        page = await after(cursor)
        connection["nodes"] = nodes(connection) + nodes(page)
    connection["pageInfo"] = {"hasNextPage": False}
