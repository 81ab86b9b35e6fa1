"""Serves lists of items a page at a time."""

from typing import Any

import strawberry

from api.context import Info
from api.schema.board.items import Issue, PullRequest
from api.schema.fields import page_size
from model.store.board import listings
from model.store.board.listings import Listing


@strawberry.type
class PageInfo:
    has_next_page: bool
    end_cursor: str | None


async def total(root: dict[str, Listing], info: Info) -> int:
    counts = await info.context.read(listings.counts, root["listing"].selection)
    return sum(counts.get(state, 0) for state in set(root["listing"].states))


@strawberry.type
class IssueConnection:
    nodes: list[Issue]
    page_info: PageInfo
    total_count: int = strawberry.field(resolver=total)


@strawberry.type
class PullRequestConnection:
    nodes: list[PullRequest]
    page_info: PageInfo
    total_count: int = strawberry.field(resolver=total)


async def connection(info: Info, listing: Listing, first: int, after: str | None) -> Any:
    page = await info.context.read(listings.page, listing, page_size(first, info), after)
    page_info = PageInfo(has_next_page=page.more, end_cursor=page.cursor)
    return {"nodes": page.rows, "page_info": page_info, "listing": listing}
