"""Works out an open issue's history from its label events, state events and system notes."""

import re
from collections.abc import Iterator, Sequence

from ingest.transport.json_fields import Json, dig, nodes, required_moment, text_at
from model.items.item import History, Stage, Status, Transition

# Laneway adds these fields to an item. The events are named after their routes.
SYSTEM_NOTES = "system_notes"
EVENT_KINDS = _LABEL_EVENTS, _STATE_EVENTS = "resource_label_events", "resource_state_events"

# System notes are stored in English, whatever a reader's language.
_ASSIGNMENT = re.compile(r"(?:assigned to (?P<to>@.*?))?(?:(?:^| and )unassigned (?P<from>@.*))?")
_STATUS = re.compile(r"set status to \*\*(?P<name>.+)\*\*")
_FIRST_STATUS = "To do"
# A note gives only a status's name. These are the default ones, with their categories and stages.
_DEFAULT_STATUSES = {
    _FIRST_STATUS: ("to_do", Stage.OPEN),
    "In progress": ("in_progress", Stage.STARTED),
    "Done": ("done", Stage.COMPLETED),
    "Won't do": ("canceled", Stage.CANCELLED),
    "Duplicate": ("canceled", Stage.CANCELLED),
}
_STAGES_BEFORE = {"closed": Stage.OPEN, "reopened": Stage.COMPLETED, "opened": Stage.COMPLETED}


def is_untouched(issue: Json) -> bool:
    """Every change of labels, assignees, state or status moves the update time."""
    return issue.get("updated_at") == issue.get("created_at")


def system_notes(item: Json) -> list[Json]:
    """Return them oldest first."""
    return sorted(nodes(item, SYSTEM_NOTES), key=lambda note: required_moment(note, "createdAt"))


def history_of(issue: Json, stage: Stage) -> History | None:
    if is_untouched(issue):
        return History((), complete=True)
    if any(issue.get(part) is None for part in (SYSTEM_NOTES, *EVENT_KINDS)):
        return None
    notes, cut = system_notes(issue), dig(issue, SYSTEM_NOTES, "pageInfo", "hasPreviousPage")
    statuses = list(_status_changes(notes, from_the_start=not cut))
    transitions = [
        *_moves(issue[_STATE_EVENTS]),
        *_relabellings(issue[_LABEL_EVENTS]),
        *_assignments(notes),
        *statuses,
    ]
    if cut:
        oldest = required_moment(notes[0], "createdAt") if notes else None
        transitions = [each for each in transitions if oldest and each.at > oldest]
    # Started work has had its status changed, even if no note that was read says so.
    return History.of(transitions, complete=not cut and (stage is Stage.OPEN or bool(statuses)))


def _moves(events: Sequence[Json]) -> Iterator[Transition]:
    for event in events:
        if before := _STAGES_BEFORE.get(event.get("state") or ""):
            yield Transition(at=required_moment(event, "created_at"), from_stage=before)


def _relabellings(events: Sequence[Json]) -> Iterator[Transition]:
    """A deleted label's events have no name, and the issue no longer has that label."""
    for event in events:
        if name := text_at(event, "label", "name"):
            added, removed = ((name,), ()) if event.get("action") == "add" else ((), (name,))
            at = required_moment(event, "created_at")
            yield Transition(at=at, labels_added=added, labels_removed=removed)


def _assignments(notes: Sequence[Json]) -> Iterator[Transition]:
    for note in notes:
        if match := _ASSIGNMENT.fullmatch(note.get("body") or ""):
            added, removed = ((match[part] or "").count("@") for part in ("to", "from"))
            if added != removed:
                at = required_moment(note, "createdAt")
                yield Transition(at=at, assignees_added=added - removed)


def _status_changes(notes: Sequence[Json], *, from_the_start: bool) -> Iterator[Transition]:
    """A note names only the new status, so the note before it gives the old one."""
    before = _FIRST_STATUS if from_the_start else ""
    for note in notes:
        match = _STATUS.fullmatch(note.get("body") or "")
        if match and match["name"] != before:
            category, stage = _DEFAULT_STATUSES.get(before, ("", Stage.UNKNOWN))
            at, status = required_moment(note, "createdAt"), Status(before, before, category)
            yield Transition(at=at, from_stage=stage, from_status=status)
            before = match["name"]
