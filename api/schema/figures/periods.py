"""Reads a figure's period and team from its arguments, and says whether the mirror covers them."""

from datetime import UTC, datetime

from api.context import Context
from api.schema.fields import in_utc
from api.schema.ingest.data_range import data_range
from model.figures.periods import Period
from model.figures.subject import Subject
from model.services.teams import lookup
from model.store.figures import item_figures

PERIOD = "`until` is now, and `since` 30 days before it, unless given."
PARTIAL = "True if the mirror lacks some of the period's finished work: see `dataRange`."
_NEVER = datetime.max.replace(tzinfo=UTC)


def period_of(since: datetime | None, until: datetime | None) -> Period:
    return Period.of(in_utc(since), in_utc(until), datetime.now(UTC))


async def subject_of(
    context: Context, since: datetime | None, until: datetime | None, team: str | None
) -> Subject:
    team_id = None if team is None else await context.read(lookup.required, team)
    return Subject(period_of(since, until), team_id)


async def is_partial(context: Context, period: Period) -> bool:
    return period.since < await whole_since(context, period)


async def whole_since(context: Context, period: Period) -> datetime:
    """Return the time in the period from which its figures are whole, or one far in the future."""
    mirrored = await data_range(context, period.since)
    if not await context.read(item_figures.is_whole):
        return _NEVER
    return period.since if mirrored.complete else mirrored.finished_since or _NEVER
