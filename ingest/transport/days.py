"""Reads the calendar days that providers give for due dates and the ends of cycles."""

from datetime import UTC, date, datetime, time, timedelta
from typing import Any


def day(text: Any) -> date | None:
    """Return the day as it is written, whatever time and offset follow it, or None."""
    try:
        found = date.fromisoformat(text[:10])
    except (TypeError, ValueError, KeyError):
        return None
    # Gitea has used the year 9999 to say that there is no date.
    return found if found.year < date.max.year else None


def start_of_day(text: Any) -> datetime | None:
    found = day(text)
    return datetime.combine(found, time(), UTC) if found else None


def end_of_day(text: Any) -> datetime | None:
    """Return the next midnight in UTC, since a due day counts in full."""
    start = start_of_day(text)
    return start + timedelta(days=1) if start else None
