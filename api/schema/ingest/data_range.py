"""Says how far back the mirror goes, and takes requests for a backfill."""

from datetime import UTC, datetime

import strawberry

from api.context import Context, Info
from api.schema.fields import in_utc
from model.errors import Refused
from model.store.scopes import statuses
from model.sync.walk import EVER, HISTORY_MARGIN


@strawberry.type(
    description="What the enabled scopes have of the work that a cold start leaves out."
)
class DataRange:
    complete: bool = strawberry.field(
        description="Whether the mirror has all work that was finished since the time asked about."
    )
    finished_since: datetime | None = strawberry.field(
        description="It has all that was finished since then. Null while a cold start is not done."
    )
    scopes_behind: int = strawberry.field(description="Those that keep it from being complete.")
    fetching: bool = strawberry.field(
        description="Whether the rest is on its way, on spare budget. False if a scope is failing."
    )
    backlog_complete: bool
    backlog_since: datetime | None = strawberry.field(
        description="Backlog that nobody has touched since then may be missing."
    )
    fetching_backlog: bool


async def data_range(context: Context, since: datetime | None) -> DataRange:
    history_since = datetime.now(UTC) - context.dependencies.history
    plugins = context.dependencies.plugins.values()
    row = await context.read(
        statuses.data_range,
        max(in_utc(since) or history_since, EVER),
        history_since - HISTORY_MARGIN,
        [plugin.provider for plugin in plugins if plugin.leaves_out_backlog],
        [connector.connection.id for connector in context.connectors],
    )
    return DataRange(
        complete=not row["scopes_behind"],
        finished_since=row["finished_since"],
        scopes_behind=row["scopes_behind"],
        fetching=row["fetching"],
        backlog_complete=not row["scopes_without_backlog"],
        backlog_since=row["backlog_since"],
        fetching_backlog=row["fetching_backlog"],
    )


@strawberry.type
class Query:
    @strawberry.field(description="`since` is the start of the setting `history`, unless given.")
    async def data_range(self, info: Info, since: datetime | None = None) -> DataRange:
        return await data_range(info.context, since)


@strawberry.type
class Mutation:
    @strawberry.mutation(
        description="Asks for the work finished `since` then, the old `backlog`, or both. It"
        " returns at once, and the work is done on spare budget."
    )
    async def backfill(
        self, info: Info, since: datetime | None = None, backlog: bool = False
    ) -> DataRange:
        if not (since := in_utc(since)) and not backlog:
            raise Refused("give `since`, or `backlog: true`")
        if since and since > datetime.now(UTC):
            raise Refused("`since` must not lie in the future")
        for connector in info.context.connectors:
            await connector.scopes.backfill(since and max(since, EVER), backlog=backlog)
        return await data_range(info.context, since)
