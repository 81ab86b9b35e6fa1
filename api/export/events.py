"""Writes every event of a list."""

from collections.abc import Mapping
from typing import Any

from api.context import Context
from api.export.sheet import Sheet
from api.schema.fields import LARGEST_PAGE
from model.store.board import listings

_OF_ITEM = ("key", "title", "url")
_PLAIN = (
    *("at", "kind", "time_source", "news", "from_lane", "to_lane", "completed", "review"),
    *("agent", "outcome", "cost_usd"),
)


async def write_events(context: Context, connection: Mapping[str, Any], sheet: Sheet) -> None:
    sheet.write([(*_OF_ITEM, *_PLAIN, "people")])
    cursor, has_more = None, True
    while has_more:
        page = await context.read(connection["read"], connection["query"], LARGEST_PAGE, cursor)
        items = await context.read(listings.by_id, {event["item_id"] for event in page.rows})
        sheet.write(
            (
                *(items[event["item_id"]][name] for name in _OF_ITEM),
                *(event[name] for name in _PLAIN),
                [person["name"] for person in event["people"]],
            )
            for event in page.rows
        )
        cursor, has_more = page.cursor, page.more
