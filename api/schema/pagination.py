"""Serves lists of items a page at a time."""

from typing import Any

import strawberry

from api.context import Info
from api.schema.board.items import Issue, PullRequest, WorkItem
from api.schema.fields import page_size
from api.schema.figures.agent_work import AgentWork, on_page
from model.board.card import NO_LANE, IssueState, PullRequestLane
from model.store.board import listings
from model.store.board.listings import Listing
from model.store.board.selection import Selection

_EVERY_STATE = (*IssueState, *PullRequestLane, NO_LANE)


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


@strawberry.type(description="Newest update first.")
class WorkItemConnection:
    nodes: list[WorkItem]
    page_info: PageInfo
    total_count: int = strawberry.field(resolver=total)
    agent_work: list[AgentWork] = strawberry.field(
        resolver=on_page,
        description="Behind a figure of agents, what each did on this page's tickets.",
    )


async def connection(info: Info, listing: Listing, first: int, after: str | None) -> Any:
    page = await info.context.read(listings.page, listing, page_size(first, info), after)
    page_info = PageInfo(has_next_page=page.more, end_cursor=page.cursor)
    return {"nodes": page.rows, "page_info": page_info, "listing": listing}


async def items_behind(info: Info, selection: Selection, first: int, after: str | None) -> Any:
    """List the items behind a figure, which may be in any state."""
    return await connection(info, Listing(selection, _EVERY_STATE), first, after)
