"""Serves where the effort goes: by team, theme and repository, and between repositories."""

from collections.abc import Iterable
from datetime import datetime

import strawberry

from api.context import Info
from api.schema.fields import as_type, batched, page_size
from api.schema.figures.periods import PARTIAL, PERIOD, is_partial, subject_of
from api.schema.teams.catalog import Team, team_in
from model.errors import Refused
from model.figures.themes import Theme
from model.store.db.transaction import Row
from model.store.figures import investment

MOST_REPOS = 50
_TRAITS = ("label", "type", "project", "repo")


@strawberry.type(
    description="One band of the allocation chart. `repo` is null for work with no pull request."
)
class InvestmentFlow:
    team: Team | None = batched(team_in())
    theme: Theme
    repo: str | None
    units: int = strawberry.field(
        description="A unit with pull requests in several repositories counts in the largest."
    )
    changed_lines: int
    active_hours: float


@strawberry.type
class EffortTotals:
    units: int
    changed_lines: int
    active_hours: float


@strawberry.type
class InvestmentCoverage:
    total: EffortTotals
    with_team: EffortTotals
    classified: EffortTotals
    units_without_lines: int
    units_without_hours: int = strawberry.field(
        description="Those with no known start, and parents whose time is their children's."
    )
    partial: bool = strawberry.field(description=PARTIAL)


@strawberry.type(description="One condition, and the unclassified work that meets it.")
class SuggestedThemeRule:
    label: str | None
    type: str | None
    project: str | None
    repo: str | None
    units: int
    changed_lines: int
    active_hours: float
    classified_units: int = strawberry.field(
        description="These meet it too, and have a theme that the rule could overrule."
    )


@strawberry.type
class RepoFlow:
    source: str = strawberry.field(name="from")
    target: str = strawberry.field(name="to")
    units: int = strawberry.field(
        description="Those in `from` whose team also finished work in `to`, or that are in both."
    )
    shared_units: int = strawberry.field(description="Those with merged pull requests in both.")


def _totals(rows: Iterable[Row]) -> EffortTotals:
    rows = list(rows)
    return EffortTotals(
        **{x: sum(row[x] for row in rows) for x in ("units", "changed_lines", "active_hours")}
    )


@strawberry.type
class Query:
    @strawberry.field(description=f"The effort of the work units that were finished. {PERIOD}")
    async def investment(
        self,
        info: Info,
        since: datetime | None = None,
        until: datetime | None = None,
        team: strawberry.ID | None = None,
    ) -> list[InvestmentFlow]:
        subject = await subject_of(info.context, since, until, team)
        return as_type(await info.context.read(investment.bands, subject))

    @strawberry.field(description="How much of `investment` has a team, and how much a theme.")
    async def investment_coverage(
        self,
        info: Info,
        since: datetime | None = None,
        until: datetime | None = None,
        team: strawberry.ID | None = None,
    ) -> InvestmentCoverage:
        subject = await subject_of(info.context, since, until, team)
        partial = await is_partial(info.context, subject.period)
        rows = await info.context.read(investment.coverage, subject)
        return InvestmentCoverage(
            total=_totals(rows),
            with_team=_totals(row for row in rows if row["has_team"]),
            classified=_totals(row for row in rows if row["has_theme"]),
            units_without_lines=sum(row["without_lines"] for row in rows),
            units_without_hours=sum(row["without_hours"] for row in rows),
            partial=partial,
        )

    @strawberry.field(
        description="The rules that would cover most unclassified units. One that would mostly"
        " overrule other themes comes last."
    )
    async def suggested_theme_rules(
        self,
        info: Info,
        since: datetime | None = None,
        until: datetime | None = None,
        team: strawberry.ID | None = None,
        first: int = 10,
    ) -> list[SuggestedThemeRule]:
        subject = await subject_of(info.context, since, until, team)
        rows = await info.context.read(investment.suggestions, subject, page_size(first, info))
        return as_type(
            [{**dict.fromkeys(_TRAITS), **row, row["trait"]: row["value"]} for row in rows]
        )

    @strawberry.field(
        description="The flow between repositories that share a team's work, among the `repos`"
        f" with most units. {PERIOD}"
    )
    async def repo_flow(
        self,
        info: Info,
        since: datetime | None = None,
        until: datetime | None = None,
        team: strawberry.ID | None = None,
        repos: int = 10,
    ) -> list[RepoFlow]:
        if not 2 <= repos <= MOST_REPOS:
            raise Refused(f"`repos` must be from 2 to {MOST_REPOS}")
        subject = await subject_of(info.context, since, until, team)
        return as_type(await info.context.read(investment.repo_flow, subject, repos))
