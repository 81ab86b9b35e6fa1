"""Defines the period of a figure, and cuts one into weeks."""

from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta, tzinfo
from itertools import pairwise

from model.errors import Refused

DEFAULT_LENGTH = timedelta(days=30)
MOST_WEEKS = 106


@dataclass(frozen=True, slots=True)
class Period:
    """It includes `since`, and excludes `until`."""

    since: datetime
    until: datetime

    @classmethod
    def of(cls, since: datetime | None, until: datetime | None, now: datetime) -> "Period":
        end = until or now
        if end.year < 1970:
            raise Refused("`until` must not lie before 1970")
        start = since or end - DEFAULT_LENGTH
        if start > end:
            raise Refused("`since` must not lie after `until`")
        return cls(start, end)

    def up_to(self, now: datetime) -> "Period":
        """Leave out the future, in which all open work would seem to have aged."""
        return Period(min(self.since, now), min(self.until, now))


def weeks_of(period: Period, zone: tzinfo) -> list[Period]:
    """Cut the period at the start of each Monday in that zone."""
    if period.until - period.since > timedelta(weeks=MOST_WEEKS):
        raise Refused(f"a figure by week may cover at most {MOST_WEEKS} weeks")
    day = period.since.astimezone(zone).date()
    monday, cuts = day - timedelta(days=day.weekday()), [period.since]
    while True:
        monday += timedelta(weeks=1)
        if (start := datetime.combine(monday, time(), zone).astimezone(UTC)) >= period.until:
            return [Period(*pair) for pair in pairwise([*cuts, period.until])]
        cuts.append(start)
