"""Reads an issue's sprint."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from ingest.transport.json_fields import Json, moment, number_at, text_at
from model.items.item import Cycle

# Data Center may print Java's object: `...Sprint@1a2b[id=7,state=ACTIVE,name=Sprint 4,...]`.
_PRINTED = re.compile(r"[\w.$]+@\w+\[(.*)\]", re.DOTALL)
# Nothing in it is escaped, and a name or a goal may hold commas.
_NEXT_FIELD = re.compile(r",(?=[a-z][A-Za-z]*=)")
_RANKS = {"active": 2, "future": 1}
_LONG_AGO = datetime.min.replace(tzinfo=UTC)


def sprints_in(values: Iterable[Any]) -> list[Json]:
    """List the sprints in these fields' values, in the shape that Cloud gives them."""
    given = (each for value in values for each in (value if isinstance(value, list) else [value]))
    sprints = (_parsed(each) if isinstance(each, str) else each for each in given)
    return [each for each in sprints if text_at(each, "name")]


def cycle_from(sprints: list[Json]) -> Cycle | None:
    """Choose the active sprint, or else the latest: an issue keeps every sprint that it was in."""
    if not (sprint := max(sprints, key=_recency, default=None)):
        return None
    return Cycle(
        name=str(sprint["name"]),
        starts_at=moment(sprint.get("startDate")),
        ends_at=moment(sprint.get("completeDate")) or moment(sprint.get("endDate")),
        active=state == "active" if (state := _state(sprint)) else None,
    )


def _recency(sprint: Json) -> tuple[int, datetime, int]:
    started = moment(sprint.get("startDate")) or _LONG_AGO
    return _RANKS.get(_state(sprint), 0), started, number_at(sprint, "id") or 0


def _state(sprint: Json) -> str:
    return (text_at(sprint, "state") or "").lower()


def _parsed(text: str) -> Json:
    printed = _PRINTED.fullmatch(text.strip())
    pairs = (each.partition("=") for each in _NEXT_FIELD.split(printed[1] if printed else ""))
    return {name: value for name, _, value in pairs if value != "<null>"}
