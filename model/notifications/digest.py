"""Says when a rule's digest is next due."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from typing import Self
from zoneinfo import ZoneInfo

from model.errors import Refused
from model.time_zones import zone_named

_TIME = re.compile(r"([01]?[0-9]|2[0-3]):([0-5][0-9])(?::00)?")
_SATURDAY = 5


@dataclass(frozen=True, slots=True)
class DigestSchedule:
    """`at` is the time of day in `time_zone`, as HH:MM."""

    at: str
    time_zone: str
    weekdays_only: bool = False

    @classmethod
    def parse(cls, at: str, time_zone: str, *, weekdays_only: bool) -> Self:
        if not (match := _TIME.fullmatch(at.strip())):
            raise Refused(f"{at[:100]!r} is no time of day; write one like 09:00 or 17:30")
        return cls(f"{match[1]:0>2}:{match[2]}", zone_named(time_zone).key, weekdays_only)

    def next_after(self, moment: datetime) -> datetime:
        """A time that the clocks repeat is due once, and one that they skip an hour later."""
        zone = ZoneInfo(self.time_zone)
        day = moment.astimezone(zone).date()
        while True:
            due = datetime.combine(day, time.fromisoformat(self.at), zone).astimezone(UTC)
            if due > moment and not (self.weekdays_only and day.weekday() >= _SATURDAY):
                return due
            day += timedelta(days=1)
