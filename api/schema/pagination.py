"""Serves lists of items a page at a time."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any
from uuid import UUID

import strawberry

from api.context import Context, Info
from api.schema.board.items import Issue, PullRequest, WorkItem
from api.schema.fields import page_size
from api.schema.figures.agent_work import AgentWork, on_page
from model.board.card import NO_LANE, IssueState, PullRequestLane
from model.board.cursors import position_of
from model.items.keys import Kind
from model.store.board import listings, pages
from model.store.board.listings import Listing
from model.store.board.pages import PageRequest
from model.store.board.selection import Selection
from model.store.db.transaction import Row

_EVERY_STATE = (*IssueState, *PullRequestLane, NO_LANE)


@dataclass(frozen=True, slots=True)
class ItemList:
    """The items of a page are read only when they are asked for, since most are cached."""

    context: Context
    listing: Listing
    ids: Sequence[UUID]

    @property
    def kind(self) -> Kind | None:
        return self.listing.selection.kind

    async def rows(self) -> Sequence[Row]:
        """Pages that are asked for at about the same time share one statement."""
        load = partial(load_items, self.context, self.kind)
        return await self.context.batch((load_items, self.kind), load, self.ids)

    async def __aiter__(self) -> AsyncIterator[Row]:
        """Yield the rows one by one, as standard execution expects."""
        for row in await self.rows():
            yield row


async def load_items(context: Context, kind: Kind | None, ids: Sequence[UUID]) -> list[Row]:
    found = await context.read(listings.by_id, ids, kind)
    return [found[id] for id in ids]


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
    context = info.context
    request = PageRequest(listing, page_size(first, info), position_of(after) if after else None)
    key = pages.read, id(listing.selection)
    [page] = await context.batch(key, lambda asked: context.read(pages.read, asked), [request])
    nodes = ItemList(context, listing, page.ids)
    page_info = PageInfo(has_next_page=page.more, end_cursor=page.cursor)
    return {"nodes": nodes, "page_info": page_info, "listing": listing}


async def items_behind(info: Info, selection: Selection, first: int, after: str | None) -> Any:
    """List the items behind a figure, which may be in any state."""
    return await connection(info, Listing(selection, _EVERY_STATE), first, after)
