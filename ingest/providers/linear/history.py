"""Reads from a Linear issue's history how its state and labels changed."""

from collections.abc import Callable
from datetime import timedelta

from ingest.transport.json_fields import Json, has_more, moment, nodes, objects, text_at
from model.items.item import History, Stage, Status, Transition

# An entry reaches an issue's history within seconds, or never.
HISTORY_LAG = timedelta(seconds=10)
# Linear keeps no history of an issue's first minutes.
HISTORY_BEGINS = timedelta(minutes=3)

_UNKNOWN_STATE = Status("", "", "unknown")


def history_from(issue: Json, stage_of: Callable[[str], Stage]) -> History | None:
    """Translate the history. What changed in the first minutes counts as part of the creation."""
    if not issue.get("history"):
        return None
    entries, complete = nodes(issue, "history"), not has_more(issue["history"])
    if _lacks_last_move(issue, entries, complete=complete):
        # To replay the rest would date the present state by the one before it.
        return History((), complete=False)
    transitions = (_transition(entry, stage_of) for entry in reversed(entries))
    return History.of(filter(None, transitions), complete=complete)


def _lacks_last_move(issue: Json, entries: list[Json], *, complete: bool) -> bool:
    """Say whether the state has changed with no entry to show for it. The newest comes first."""
    if entered := next(filter(None, (text_at(each, "toStateId") for each in entries)), None):
        return entered != text_at(issue, "state", "id")
    created, started = moment(issue.get("createdAt")), moment(issue.get("startedAt"))
    return bool(complete and created and started and started - created > HISTORY_BEGINS)


def _transition(entry: Json, stage_of: Callable[[str], Stage]) -> Transition | None:
    """Translate an entry. It may group several edits, some of which undo others."""
    added, removed = (
        {label["name"] for label in objects(entry.get(name))}
        for name in ("addedLabels", "removedLabels")
    )
    left = _state_left(entry)
    # Later edits that join the group move its update time, so only its creation stays put.
    at = moment(entry.get("createdAt"))
    if not at or not (left or added != removed):
        return None
    return Transition(
        at=at,
        from_stage=stage_of(left.type) if left else None,
        from_status=left,
        labels_added=tuple(sorted(added - removed)),
        labels_removed=tuple(sorted(removed - added)),
    )


def _state_left(entry: Json) -> Status | None:
    """Return the former state. One that is deleted, or in a hidden team, comes as null."""
    if entry.get("toStateId") in (None, text_at(entry, "fromState", "id")):
        return None
    state = entry.get("fromState")
    return Status(state["id"], state["name"], state["type"]) if state else _UNKNOWN_STATE
