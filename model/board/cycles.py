"""Decides whether a cycle is the current one, and when that next changes."""

from datetime import datetime, timedelta

from model.items.item import Cycle

CURRENT = "current"
# A milestone has only a due date, so it is taken for a sprint of the commonest length.
_MILESTONE_LENGTH = timedelta(days=14)


def is_current(cycle: Cycle, now: datetime) -> bool:
    if cycle.active is not None:
        return cycle.active
    bounds = _bounds(cycle)
    return bool(bounds) and bounds[0] <= now < bounds[1]


def next_turn(cycle: Cycle, now: datetime) -> datetime | None:
    """Return when time alone will change `is_current`, if it ever will."""
    bounds = _bounds(cycle) if cycle.active is None else ()
    return next((bound for bound in bounds if bound > now), None)


def _bounds(cycle: Cycle) -> tuple[datetime, ...]:
    if not (end := cycle.ends_at):
        return ()
    # A provider may take any due date, even one in the year 1.
    return cycle.starts_at or (end - _MILESTONE_LENGTH if end.year > 1 else end), end
