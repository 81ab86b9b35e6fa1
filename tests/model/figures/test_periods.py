from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from model.errors import Refused
from model.figures.periods import Period, weeks_of


def utc(*parts):
    return datetime(*parts, tzinfo=UTC)


def test_weeks_begin_on_the_zones_mondays_through_a_change_of_its_clocks():
    period = Period(utc(2026, 10, 14, 9), utc(2026, 10, 28))
    assert weeks_of(period, ZoneInfo("Europe/Berlin")) == [
        Period(utc(2026, 10, 14, 9), utc(2026, 10, 18, 22)),
        Period(utc(2026, 10, 18, 22), utc(2026, 10, 25, 23)),
        Period(utc(2026, 10, 25, 23), utc(2026, 10, 28)),
    ]


def test_a_period_of_whole_weeks_has_no_empty_one():
    period = Period(utc(2026, 10, 12), utc(2026, 10, 26))
    assert [week.until - week.since for week in weeks_of(period, UTC)] == [timedelta(weeks=1)] * 2


def test_too_many_weeks_are_refused():
    with pytest.raises(Refused, match="106 weeks"):
        weeks_of(Period(utc(1, 1, 1), utc(2026, 1, 1)), UTC)
