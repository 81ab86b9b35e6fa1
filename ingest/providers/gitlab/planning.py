"""Reads an item's type, cycle and estimate."""

from ingest.transport.days import day, end_of_day, start_of_day
from ingest.transport.json_fields import Json, text_at
from model.items.item import Cycle

# Laneway adds this field to an issue, to hold its parent's provider id.
PARENT = "parent_provider_id"
# An iteration's state is a number, and a milestone's a word.
_CLOSED = (3, "closed")


def type_of(issue: Json) -> str | None:
    """Return the type as GitLab's pages write it, or None for a plain issue."""
    type = text_at(issue, "issue_type") or "issue"
    return None if type == "issue" else type.replace("_", " ").title()


def cycle_of(item: Json) -> Cycle | None:
    """Leave it to the dates to say what is under way.

    GitLab calls every open milestone active. It does mark an iteration as current, but only by its
    dates, and that mark would grow stale in the mirror, since no item's update time moves with it.
    """
    period = item.get("iteration") or item.get("milestone")
    if not isinstance(period, dict):
        return None
    start, due = period.get("start_date"), period.get("due_date")
    # An iteration that a cadence has scheduled has no title.
    name = text_at(period, "title") or f"{day(start)} to {day(due)}"
    active = False if period.get("state") in _CLOSED else None
    return Cycle(name, start_of_day(start), end_of_day(due), active)


def estimate_of(issue: Json) -> float | None:
    weight = issue.get("weight")
    return float(weight) if isinstance(weight, int | float) else None
