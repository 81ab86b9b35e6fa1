"""Reads an issue's project, cycle, estimate and due date, from its projects and issue fields."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import Any

from ingest.providers.github.partial import ISSUE_FIELD_VALUES, PROJECT_ITEMS
from ingest.transport.days import day, end_of_day, start_of_day
from ingest.transport.json_fields import Json, dig, nodes, number_at, text_at
from model.items.item import Cycle, Project

# These are the usual names of fields, the best first. GitHub matches them in any case.
ITERATIONS = ("iteration", "sprint", "cycle")
ESTIMATES = ("estimate", "story points", "points", "effort")
DUE_DATES = ("due date", "due", "deadline", "target date", "end date")


def alias_of(name: str) -> str:
    """Return the name under which a project's item gives that field's value."""
    return name.replace(" ", "_")


def project_of(item: Json) -> Project | None:
    """Its key begins with a slash, as none that a team owns does, so it decides no team."""
    project = next((entry["project"] for entry in _project_items(item)), None)
    return Project(project["id"], project["resourcePath"], project["title"]) if project else None


def cycle_of(item: Json) -> Cycle | None:
    for iteration in _in_projects(item, ITERATIONS):
        start, days = start_of_day(iteration.get("startDate")), number_at(iteration, "duration")
        if start and days and iteration.get("title"):
            return Cycle(iteration["title"], start, start + timedelta(days=days))
    return _milestone(item.get("milestone"))


def estimate_of(item: Json) -> float | None:
    numbers = (each for each in _values(item, ESTIMATES, "number") if isinstance(each, int | float))
    return next(map(float, numbers), None)


def due_date_of(item: Json) -> date | None:
    return next(filter(None, map(day, _values(item, DUE_DATES, "date"))), None)


def _milestone(milestone: Json | None) -> Cycle | None:
    """An open milestone need not be under way, so only a closed one says whether it is active."""
    if not (milestone and milestone.get("title")):
        return None
    active = False if milestone.get("closed") else None
    return Cycle(milestone["title"], ends_at=end_of_day(milestone.get("dueOn")), active=active)


def _values(item: Json, names: Sequence[str], kind: str) -> list[Any]:
    """An issue field comes first, since its value is the same in every project."""
    own = {
        (text_at(each, "field", "name") or "").lower(): each.get(kind)
        for each in nodes(item, ISSUE_FIELD_VALUES)
    }
    return [*map(own.get, names), *(each.get(kind) for each in _in_projects(item, names))]


def _in_projects(item: Json, names: Sequence[str]) -> Iterator[Json]:
    for entry in _project_items(item):
        yield from filter(None, (entry.get(alias_of(name)) for name in names))


def _project_items(item: Json) -> list[Json]:
    """Return the issue's entries in its owner's projects, the best first.

    Anyone may put an issue in a project of their own, which says nothing of the team's plans.
    """
    owner = (text_at(item, "repository", "nameWithOwner") or "").lower().partition("/")[0]
    paths = f"/orgs/{owner}/", f"/users/{owner}/"
    owned = [
        entry
        for entry in nodes(item, PROJECT_ITEMS)
        if (text_at(entry, "project", "resourcePath") or "").lower().startswith(paths)
    ]
    return sorted(owned, key=_rank)


def _rank(entry: Json) -> tuple[bool, bool, int, int]:
    """The project in which most is filled in is the one where the issue is planned."""
    filled = sum(bool(entry.get(alias_of(name))) for name in (*ITERATIONS, *ESTIMATES, *DUE_DATES))
    closed, archived = bool(dig(entry, "project", "closed")), bool(entry.get("isArchived"))
    return closed, archived, -filled, number_at(entry, "project", "number") or 0
