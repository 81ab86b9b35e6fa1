"""Serves teams' coverage, exchange and flow, and the items behind each figure."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from operator import itemgetter
from typing import Annotated, Any

import strawberry

from api.context import Info
from api.schema.fields import BY_REVISION, as_type, batched
from api.schema.figures.periods import PARTIAL, PERIOD, is_partial, period_of
from api.schema.filters import ItemFilter, selection_of
from api.schema.pagination import WorkItemConnection, items_behind
from api.schema.teams.catalog import Team, team_in
from model.figures.durations import Durations, Span
from model.figures.subject import Subject
from model.items.keys import Kind, Provider
from model.services.teams import lookup
from model.store.board.selection import Selection
from model.store.db.transaction import Row
from model.store.figures import flow
from model.store.teams import figures
from model.teams.team import AttributionSource, FallbackScope

MOST_GAPS = 20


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
    partial: bool = strawberry.field(description=PARTIAL)


@strawberry.type
class TeamFlow:
    team: Team = batched(team_in())
    throughput: int
    cycle_time_p50_hours: float | None
    cycle_time_p85_hours: float | None
    partial: bool = strawberry.field(description=PARTIAL)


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

    @strawberry.field(description=f"How many of one team's items meet another's. {PERIOD}")
    async def team_exchange(
        self, info: Info, since: datetime | None = None, until: datetime | None = None
    ) -> list[TeamExchange]:
        period = period_of(since, until)
        partial = await is_partial(info.context, period)
        found = await info.context.read(figures.exchange, period)
        return as_type(
            [
                {"from_id": x.from_id, "to_id": x.to_id, "items": x.items, "partial": partial}
                for x in found
            ]
        )

    @strawberry.field(description=f"Each team's completed issues and cycle times. {PERIOD}")
    async def team_flow(
        self, info: Info, since: datetime | None = None, until: datetime | None = None
    ) -> list[TeamFlow]:
        period = period_of(since, until)
        partial = await is_partial(info.context, period)
        found = await info.context.read(flow.by_team, period, [Span.CYCLE])
        rows = [
            {
                "team_id": id,
                "throughput": cycle.count,
                "cycle_time_p50_hours": cycle.p50_hours,
                "cycle_time_p85_hours": cycle.p85_hours,
                "partial": partial,
            }
            for id in await info.context.read(figures.teams_by_name)
            for cycle in [found.get((Span.CYCLE, id), Durations())]
        ]
        return as_type(sorted(rows, key=itemgetter("throughput"), reverse=True))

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
        return as_type(await items_behind(info, selection, first, after))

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
        period = period_of(since, until)
        selection = await info.context.read(figures.exchanged, giver_id, taker_id, period)
        return as_type(await items_behind(info, selection, first, after))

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
        subject = Subject(period_of(since, until), await info.context.read(lookup.required, team))
        selection = flow.items(Selection(None), Span.CYCLE, subject)
        return as_type(await items_behind(info, selection, first, after))
