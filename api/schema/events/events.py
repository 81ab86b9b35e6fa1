"""Serves events, whose values are rows of `model.store.events.event_reads`."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum

import strawberry

from api.context import Context, Info
from api.schema import refs
from api.schema.board.items import Person, WorkItem
from api.schema.fields import as_type, batched, in_utc, page_size
from api.schema.filters import ItemFilter, selection_of
from api.schema.pagination import PageInfo
from model.agents.job import AttemptOutcome
from model.errors import Refused
from model.events.event import EventKind, TimeSource
from model.items.item import ReviewState
from model.store.board import listings
from model.store.db.transaction import Row
from model.store.events import event_reads
from model.store.events.event_reads import EventQuery

strawberry.enum(
    TimeSource,
    description="NOTICED is the latest that it can have happened: the provider gives no time.",
)


@strawberry.enum(description="Only COMMITTED can be resumed. NEWEST_FIRST goes by `at`.")
class EventOrder(StrEnum):
    COMMITTED = "COMMITTED"
    NEWEST_FIRST = "NEWEST_FIRST"


async def _items(context: Context, events: Sequence[Row]) -> list[Row]:
    found = await context.read(listings.by_id, {each["item_id"] for each in events})
    return [found[each["item_id"]] for each in events]


@strawberry.type
class Event:
    id: strawberry.ID
    kind: EventKind
    at: datetime
    time_source: TimeSource
    news: bool = strawberry.field(description="False for what happened while Laneway did not look.")
    item: WorkItem = batched(_items, "As it is now.")
    from_lane: str | None = strawberry.field(name="from", description="A lane, if it is known.")
    to_lane: str | None = strawberry.field(name="to")
    completed: bool | None = strawberry.field(description="Of CLOSED: false if it was given up.")
    people: list[Person] = strawberry.field(
        description="Who was assigned, unassigned or asked for a review, if that is known."
    )
    review: ReviewState | None = strawberry.field(
        description="Of REVIEWED: where its reviews stood afterwards, if that is known."
    )
    agent: str | None
    outcome: AttemptOutcome | None = strawberry.field(description="Of RUN_ENDED, as is `costUsd`.")
    cost_usd: float | None


async def _latest_cursor(info: Info) -> str:
    return await info.context.read(event_reads.head)


async def _watched_since(info: Info) -> datetime | None:
    return await info.context.read(event_reads.watched_since)


@strawberry.type
class EventConnection:
    nodes: list[Event]
    page_info: PageInfo
    latest_cursor: str = strawberry.field(
        resolver=_latest_cursor, description="As `after`, it gives only what is written from now."
    )
    watched_since: datetime | None = strawberry.field(
        resolver=_watched_since,
        description="When Laneway last began to follow a scope. Earlier events may be missing.",
    )


@strawberry.type
class Query:
    @strawberry.field(
        description="What happened to the items that `filter` and `ref` match now, from `since` and"
        " before `until`. In commit order every page has an `endCursor`, even an empty one."
    )
    async def events(
        self,
        info: Info,
        filter: ItemFilter | None = None,
        kinds: list[EventKind] | None = None,
        ref: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        news: bool | None = None,
        order: EventOrder = EventOrder.COMMITTED,
        first: int = 100,
        after: str | None = None,
    ) -> EventConnection:
        context, since, until = info.context, in_utc(since), in_utc(until)
        if since and until and until < since:
            raise Refused("`until` is before `since`")
        query = EventQuery(
            selection=await selection_of(context, filter, None),
            item_ids=None if ref is None else [(await refs.named(context, ref)).required()["id"]],
            kinds=kinds or None,
            since=since,
            until=until,
            news=news,
        )
        is_committed = order is EventOrder.COMMITTED
        read = event_reads.in_commit_order if is_committed else event_reads.newest_first
        page = await context.read(read, query, page_size(first, info), after)
        page_info = PageInfo(has_next_page=page.more, end_cursor=page.cursor)
        # An export reads the other pages with the last two.
        return as_type({"nodes": page.rows, "page_info": page_info, "read": read, "query": query})
