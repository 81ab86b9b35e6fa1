"""Serves how work flows, by team and by week. No figure is of a person."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

import strawberry

from api.context import Info
from api.schema.fields import as_type, batched
from api.schema.figures.periods import (
    PARTIAL,
    PERIOD,
    is_partial,
    period_of,
    subject_of,
    whole_since,
)
from api.schema.teams.catalog import Team, team_in
from model.figures import durations
from model.figures.durations import Span
from model.figures.periods import Period, weeks_of
from model.figures.subject import Subject
from model.store.figures import flow
from model.store.teams import figures
from model.time_zones import zone_named


@strawberry.type(description="Wall-clock hours. Percentiles are interpolated.")
class Durations:
    count: int
    p50_hours: float | None
    p85_hours: float | None


@strawberry.type
class Flow:
    team: Team | None = batched(team_in())
    since: datetime
    until: datetime
    throughput: int = strawberry.field(description="The issues that were completed.")
    cycle_time: Durations
    work_in_progress: int = strawberry.field(description="The issues under way at `until`.")
    work_in_progress_age: Durations
    first_review_wait: Durations = strawberry.field(
        description="Of the pull requests that got their first review."
    )
    awaiting_review: Durations = strawberry.field(
        description="Of those that still waited for their first review at `until`."
    )
    time_to_merge: Durations
    partial: bool = strawberry.field(description=PARTIAL)


def _flow(
    found: Mapping[tuple[Span, Any], durations.Durations],
    bucket: object,
    team_id: UUID | None,
    period: Period,
    partial: bool,
) -> dict[str, Any]:
    spans = {span: found.get((span, bucket), durations.Durations()) for span in Span}
    return {
        "team_id": team_id,
        "since": period.since,
        "until": period.until,
        "throughput": spans[Span.CYCLE].count,
        "cycle_time": spans[Span.CYCLE],
        "work_in_progress": spans[Span.IN_PROGRESS].count,
        "work_in_progress_age": spans[Span.IN_PROGRESS],
        "first_review_wait": spans[Span.FIRST_REVIEW],
        "awaiting_review": spans[Span.AWAITING_REVIEW],
        "time_to_merge": spans[Span.MERGE],
        "partial": partial,
    }


@strawberry.type
class Query:
    @strawberry.field(description=f"By name, and then the work with no team, if any. {PERIOD}")
    async def flow_by_team(
        self, info: Info, since: datetime | None = None, until: datetime | None = None
    ) -> list[Flow]:
        context, period = info.context, period_of(since, until).up_to(datetime.now(UTC))
        partial = await is_partial(context, period)
        found = await context.read(flow.by_team, period)
        teams: list[UUID | None] = [*await context.read(figures.teams_by_name)]
        if any(team is None for _, team in found):
            teams.append(None)
        return as_type([_flow(found, team, team, period, partial) for team in teams])

    @strawberry.field(
        description="Oldest first. A week begins on Monday in `timeZone`, and the first and last"
        f" are cut to the period. {PERIOD}"
    )
    async def flow_by_week(
        self,
        info: Info,
        since: datetime | None = None,
        until: datetime | None = None,
        team: strawberry.ID | None = None,
        time_zone: str = "UTC",
    ) -> list[Flow]:
        context = info.context
        asked = await subject_of(context, since, until, team)
        subject = Subject(asked.period.up_to(datetime.now(UTC)), asked.team)
        weeks = weeks_of(subject.period, zone_named(time_zone))
        partial_until = await whole_since(context, subject.period)
        found = await context.read(flow.by_week, subject, weeks)
        return as_type(
            [
                _flow(found, number, subject.team, week, week.since < partial_until)
                for number, week in enumerate(weeks, start=1)
            ]
        )
