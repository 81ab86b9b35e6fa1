"""Declares one item's part in the figures."""

from collections.abc import Sequence
from datetime import datetime

import strawberry

from api.context import Context
from model.figures.themes import Theme, ThemeSource, evidence
from model.figures.times import StartSource, hours_between
from model.store.db.transaction import Row
from model.store.figures import item_figures


@strawberry.type(description="A work unit's share in one repository.")
class Effort:
    repo: str | None = strawberry.field(description="Null with no merged pull request.")
    changed_lines: int
    active_hours: float


@strawberry.type
class ItemFigures:
    theme: Theme = strawberry.field(description="That of its work unit.")
    theme_source: ThemeSource
    theme_evidence: str = strawberry.field(description="Why it has that theme, in a sentence.")
    started_at: datetime | None = strawberry.field(description="Where its cycle time begins.")
    start_source: StartSource | None
    completed_at: datetime | None = strawberry.field(description="When it was completed or merged.")
    cycle_time_hours: float | None = strawberry.field(
        description="Of a pull request, this is its time to merge."
    )
    review_asked_at: datetime | None = strawberry.field(
        description="When its wait for a first review began."
    )
    first_reviewed_at: datetime | None
    efforts: list[Effort] = strawberry.field(
        description="The largest first. Empty unless it heads a finished work unit."
    )


async def of_items(context: Context, rows: Sequence[Row]) -> list[ItemFigures | None]:
    found = await context.read(item_figures.of_items, {row["id"] for row in rows})
    return [figures_in(each) if (each := found.get(row["id"])) else None for row in rows]


def figures_in(row: Row) -> ItemFigures:
    started_at, completed_at = row["started_at"], row["completed_at"]
    shares = zip(*(row[x] or () for x in ("repos", "changed_lines", "active_hours")), strict=True)
    return ItemFigures(
        theme=row["theme"],
        theme_source=row["theme_source"],
        theme_evidence=evidence(row["theme_source"], row["theme_match"], row["other_key"]),
        started_at=started_at,
        start_source=row["start_source"],
        completed_at=completed_at,
        cycle_time_hours=hours_between(started_at, completed_at) if completed_at else None,
        review_asked_at=row["review_asked_at"],
        first_reviewed_at=row["first_reviewed_at"],
        efforts=[
            Effort(repo=repo, changed_lines=lines, active_hours=hours)
            for repo, lines, hours in shares
        ],
    )
