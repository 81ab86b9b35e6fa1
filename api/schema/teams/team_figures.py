"""Serves teams' coverage, exchange and flow, and the items behind each figure."""

from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any

import strawberry

from api.context import Info
from api.schema.board.items import WorkItem
from api.schema.board.pulls import PULL_STATES
from api.schema.fields import BY_REVISION, as_type, batched, in_utc
from api.schema.filters import ItemFilter, selection_of
from api.schema.ingest.data_range import data_range
from api.schema.pagination import PageInfo, connection, total
from api.schema.teams.catalog import Team, team_in
from model.board.card import IssueState
from model.errors import Refused
from model.items.keys import Kind, Provider
from model.services.teams import lookup
from model.store.board.listings import Listing
from model.store.board.selection import Selection
from model.store.db.transaction import Row, Transaction
from model.store.teams import figures
from model.store.teams.figures import Period
from model.teams.team import AttributionSource, FallbackScope

DEFAULT_PERIOD = timedelta(days=30)
MOST_GAPS = 20
_EVERY_STATE = (*IssueState, *PULL_STATES, "CLOSED")
_PERIOD = "`until` is now, and `since` 30 days before it, unless given."
_PARTIAL = "True if the mirror lacks some of the period's finished work: see `dataRange`."


@strawberry.type
class ProviderCoverage:
    provider: Provider
    total: int
    attributed: int


@strawberry.type
class KindCoverage:
    kind: Kind
    total: int
    attributed: int


@strawberry.type
class SourceCoverage:
    source: AttributionSource
    items: int


@strawberry.type(description="A scope with items that have no team.")
class CoverageGap:
    provider: Provider
    repo: str
    scope_type: FallbackScope = strawberry.field(description="Of a fallback that would cover it.")
    items: int
    advice: str


@strawberry.type
class Coverage:
    total: int
    attributed: int
    by_provider: list[ProviderCoverage]
    by_kind: list[KindCoverage]
    by_source: list[SourceCoverage] = strawberry.field(description="In the ladder's order.")
    gaps: list[CoverageGap] = strawberry.field(description="The twenty that would add most.")


@strawberry.type
class TeamExchange:
    giver: Team = batched(team_in("from_id"), name="from")
    to: Team = batched(team_in("to_id"))
    items: int
    partial: bool = strawberry.field(description=_PARTIAL)


@strawberry.type
class TeamFlow:
    team: Team = batched(team_in())
    throughput: int
    cycle_time_p50_hours: float | None
    cycle_time_p85_hours: float | None
    partial: bool = strawberry.field(description=_PARTIAL)


@strawberry.type(description="Newest update first.")
class WorkItemConnection:
    nodes: list[WorkItem]
    page_info: PageInfo
    total_count: int = strawberry.field(resolver=total)


def _period(since: datetime | None, until: datetime | None) -> Period:
    end = in_utc(until) or datetime.now(UTC)
    if end.year < 1970:
        raise Refused("`until` must not lie before 1970")
    start = in_utc(since) or end - DEFAULT_PERIOD
    if start > end:
        raise Refused("`since` must not lie after `until`")
    return Period(start, end)


def _coverage_of(rows: Sequence[Row]) -> dict[str, Any]:
    with_team = (row for row in rows if row["source"] != AttributionSource.UNASSIGNED)
    return {"total": _items(rows), "attributed": sum(row["items"] for row in with_team)}


def _items(rows: Sequence[Row]) -> int:
    return sum(row["items"] for row in rows)


def _coverage_by(rows: Sequence[Row], column: str) -> list[dict[str, Any]]:
    return [
        {column: value, **_coverage_of([row for row in rows if row[column] == value])}
        for value in sorted({row[column] for row in rows})
    ]


def _gaps(rows: Sequence[Row], shared: set[str]) -> list[CoverageGap]:
    missing: Counter[tuple[str, Provider]] = Counter()
    for row in rows:
        if row["source"] == AttributionSource.UNASSIGNED:
            missing[row["repo"], Provider(row["provider"])] += row["items"]
    gaps = []
    for (repo, provider), items in Counter(dict(sorted(missing.items()))).most_common(MOST_GAPS):
        scope, advice = FallbackScope.REPO, "Give the repository an owner."
        if repo in shared:
            advice = "It is shared: link its pull requests to issues, or add a fallback."
        elif "/" not in repo:
            repo, scope = repo.upper(), FallbackScope.ISSUE_KEY_PREFIX
            advice = "Import its teams, or add a fallback for its key prefix."
        gaps.append(
            CoverageGap(provider=provider, repo=repo, scope_type=scope, items=items, advice=advice)
        )
    return gaps


async def _figures_over(
    info: Info, read: Callable[[Transaction, Period], Awaitable[list[Row]]], period: Period
) -> list[dict[str, Any]]:
    """Read the data range first, or a backfill ending in between would pass old rows as whole."""
    partial = not (await data_range(info.context, period.since)).complete
    return [{**row, "partial": partial} for row in await info.context.read(read, period)]


async def _items_behind(info: Info, selection: Selection, first: int, after: str | None) -> Any:
    return await connection(info, Listing(selection, _EVERY_STATE), first, after)


@strawberry.type
class Query:
    @strawberry.field(
        description="Of what is on show, and of archived work that was completed.",
        metadata=BY_REVISION,
    )
    async def attribution_coverage(self, info: Info, filter: ItemFilter | None = None) -> Coverage:
        context = info.context
        rows = await context.read(figures.coverage, await selection_of(info.context, filter, None))
        sharing = await context.read(lookup.shared_repos, context.store)
        by_source = [
            {"source": source, "items": _items([row for row in rows if row["source"] == source])}
            for source in AttributionSource
        ]
        return Coverage(
            **_coverage_of(rows),
            by_provider=as_type(_coverage_by(rows, "provider")),
            by_kind=as_type(_coverage_by(rows, "kind")),
            by_source=as_type(by_source),
            gaps=_gaps(rows, {each["repo"] for each in sharing if each["shared"]}),
        )

    @strawberry.field(description=f"How many of one team's items meet another's. {_PERIOD}")
    async def team_exchange(
        self, info: Info, since: datetime | None = None, until: datetime | None = None
    ) -> list[TeamExchange]:
        return as_type(await _figures_over(info, figures.exchange, _period(since, until)))

    @strawberry.field(description=f"Each team's completed issues and cycle times. {_PERIOD}")
    async def team_flow(
        self, info: Info, since: datetime | None = None, until: datetime | None = None
    ) -> list[TeamFlow]:
        return as_type(await _figures_over(info, figures.flow, _period(since, until)))

    @strawberry.field(description="The items behind `attributionCoverage`.", metadata=BY_REVISION)
    async def coverage_items(
        self,
        info: Info,
        filter: ItemFilter | None = None,
        kind: Kind | None = None,
        source: AttributionSource | None = None,
        first: int = 50,
        after: str | None = None,
    ) -> WorkItemConnection:
        selection = figures.covered(await selection_of(info.context, filter, kind), source)
        return as_type(await _items_behind(info, selection, first, after))

    @strawberry.field(description="The items behind one pair of `teamExchange`.")
    async def exchange_items(
        self,
        info: Info,
        giver: Annotated[strawberry.ID, strawberry.argument(name="from")],
        to: strawberry.ID,
        since: datetime | None = None,
        until: datetime | None = None,
        first: int = 50,
        after: str | None = None,
    ) -> WorkItemConnection:
        giver_id, taker_id = [await info.context.read(lookup.required, t) for t in (giver, to)]
        selection = figures.exchanged(giver_id, taker_id, _period(since, until))
        return as_type(await _items_behind(info, selection, first, after))

    @strawberry.field(description="The issues behind one team of `teamFlow`.")
    async def flow_items(
        self,
        info: Info,
        team: strawberry.ID,
        since: datetime | None = None,
        until: datetime | None = None,
        first: int = 50,
        after: str | None = None,
    ) -> WorkItemConnection:
        id = await info.context.read(lookup.required, team)
        return as_type(
            await _items_behind(info, figures.completed(id, _period(since, until)), first, after)
        )
