"""Reads from an issue's changelog how its status and labels changed, and its former keys."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

from ingest.transport.json_fields import Json, dig, moment, number_at, objects, text_at
from model.items.item import History, Status

_UNDER_WAY = "indeterminate"
# As seconds this is in the year 5138; as milliseconds, in 1973.
_SURELY_MILLISECONDS = 1e11


def entries(issue: Json) -> list[Json]:
    return objects(dig(issue, "changelog", "histories"))


def is_cut(issue: Json) -> bool:
    return (number_at(issue, "changelog", "total") or 0) > len(entries(issue))


def items_of(entry: Json) -> dict[str, Json]:
    """Index an entry's changes by field. A custom field may have the name of a built-in one."""
    return {
        (text_at(item, "fieldId") or text_at(item, "field") or "").lower(): item
        for item in objects(entry.get("items"))
        if item.get("fieldtype") != "custom"
    }


def status_ids(issue: Json) -> set[str]:
    return {id for _, *ids in _transitions(issue) for id in ids if id}


def started_at(issue: Json, statuses: Mapping[str, Status]) -> datetime | None:
    """Find when work began. A change names only statuses; `statuses` has their categories."""
    under_way = {id for id, status in statuses.items() if status.type == _UNDER_WAY}
    transitions = sorted(_transitions(issue))
    if transitions:
        began_so = transitions[0][1] in under_way
    else:
        began_so = text_at(issue, "fields", "status", "statusCategory", "key") == _UNDER_WAY
    if began_so:
        return moment(dig(issue, "fields", "created"))
    return next((at for at, _, to in transitions if to in under_way), None)


def last_transition_at(issue: Json) -> datetime | None:
    return max((at for at, _, _ in _transitions(issue)), default=None)


def lane_changes(issue: Json, statuses: Mapping[str, Status]) -> Json | None:
    """List the latest changes of status and labels, oldest first, if there is a changelog."""
    if not isinstance(issue.get("changelog"), dict):
        return None
    timed = [(at, entry) for entry in entries(issue) if (at := _time(entry.get("created")))]
    # Entries of one instant, which may be a whole second, are numbered in order.
    timed.sort(key=lambda each: (each[0], (text_at(each[1], "id") or "").zfill(20)))
    changes = [change for at, entry in timed if (change := _lane_change(at, entry, statuses))]
    kept = changes[-History.MOST_TRANSITIONS :]
    return {"changes": kept, "complete": len(kept) == len(changes) and not is_cut(issue)}


def _lane_change(at: datetime, entry: Json, statuses: Mapping[str, Status]) -> Json | None:
    items = items_of(entry)
    # A label holds no space, and the changelog gives the whole list before and after.
    before, after = (
        set((text_at(items, "labels", side) or "").split()) for side in ("fromString", "toString")
    )
    left = _status_left(items.get("status"), statuses)
    if not left and before == after:
        return None
    return {
        "at": at.isoformat(),
        "from": left and asdict(left),
        "added": sorted(after - before),
        "removed": sorted(before - after),
    }


def _status_left(item: Json | None, statuses: Mapping[str, Status]) -> Status | None:
    """Return it under today's name, which rules go by. A change of workflow may keep the status."""
    if not (id := text_at(item, "from")) or id == text_at(item, "to"):
        return None
    return statuses.get(id) or Status(id, text_at(item, "fromString") or "", "undefined")


def former_keys(issue: Json) -> list[str]:
    return sorted({text_at(item, "fromString") or "" for _, item in _changes(issue, "key")} - {""})


def _transitions(issue: Json) -> Iterator[tuple[datetime, str, str]]:
    for entry, item in _changes(issue, "status"):
        if at := _time(entry.get("created")):
            yield at, text_at(item, "from") or "", text_at(item, "to") or ""


def _changes(issue: Json, field: str) -> Iterator[tuple[Json, Json]]:
    for entry in entries(issue):
        if item := items_of(entry).get(field):
            yield entry, item


def _time(value: Any) -> datetime | None:
    """Parse a time. The bulk changelog may give epoch numbers where its schema promises text."""
    if not isinstance(value, int | float):
        return moment(value)
    try:
        return datetime.fromtimestamp(value / 1000 if value > _SURELY_MILLISECONDS else value, UTC)
    except (ValueError, OverflowError, OSError):
        return None
