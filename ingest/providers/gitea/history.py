"""Translates an open issue's timeline into its history."""

from ingest.transport.json_fields import Json, required_moment, text_at
from model.items.item import History, Stage, Transition

# Laneway adds this field to an issue or a pull request.
TIMELINE = "timeline"


def needs_timeline(item: Json) -> bool:
    """Every change of labels, assignees or state moves the update time."""
    return _is_open_issue(item) and item.get("updated_at") != item.get("created_at")


def history_of(item: Json) -> History | None:
    if not needs_timeline(item):
        return History((), complete=True) if _is_open_issue(item) else None
    if TIMELINE not in item:
        return None
    entries = sorted(item[TIMELINE], key=lambda entry: entry["id"])
    return History.of(filter(None, map(_transition, entries)), complete=True)


def _is_open_issue(item: Json) -> bool:
    return item.get("state") == "open" and not item.get("pull_request")


def _transition(entry: Json) -> Transition | None:
    at = required_moment(entry, "created_at")
    match entry.get("type"):
        # The body is "1" for a label that was added, and empty for one that was removed.
        case "label" if name := text_at(entry, "label", "name"):
            added, removed = ((name,), ()) if entry.get("body") else ((), (name,))
            return Transition(at=at, labels_added=added, labels_removed=removed)
        case "assignees":
            return Transition(at=at, assignees_added=-1 if entry.get("removed_assignee") else 1)
        case "close":
            return Transition(at=at, from_stage=Stage.OPEN)
        case "reopen":
            return Transition(at=at, from_stage=Stage.COMPLETED)
    return None
