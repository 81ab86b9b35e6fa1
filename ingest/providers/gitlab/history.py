"""Works out an open issue's history, and any issue's start, from its page's activity."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from ingest.transport.json_fields import Json, required_moment
from model.items.item import History, Stage, Status, Transition

# Laneway adds this field to an issue, to hold its `Activity`.
ACTIVITY = "activity"

# GitLab writes these notes in English, whatever a reader's language.
_ASSIGNMENT = re.compile(r"(?:assigned to (?P<to>@.*?))?(?:(?:^| and )unassigned (?P<from>@.*))?")
_STATUS = re.compile(r"set status to \*\*(?P<name>.+)\*\*")
_REOPENING = re.compile(r"(?:re)?opened(?: (?:with|via) \S.*)?")
_CLOSING = re.compile(
    r"closed(?: (?:with|via) \S.*)?"
    r"|automatically closed this .*|resolved the corresponding error and closed .*"
)
# For example, "added ~1 ~2 + 1 deleted label and removed ~3 label".
_LABELS = r"(?:\S*~\d+ |\+ |\d+ deleted )+"
_RELABELLING = re.compile(
    rf"(?:added (?P<added>{_LABELS})(?:scoped )?labels?)?"
    rf"(?:(?:^| and )(?:automatically )?removed (?P<removed>{_LABELS})labels?)?"
)
_FIRST_STATUS = "To do"
_STARTING = "set status to **In progress**"
# A note gives only a status's name. These are the default ones, with their categories and stages.
_DEFAULT_STATUSES = {
    _FIRST_STATUS: ("to_do", Stage.OPEN),
    "In progress": ("in_progress", Stage.STARTED),
    "Done": ("done", Stage.COMPLETED),
    "Won't do": ("canceled", Stage.CANCELLED),
    "Duplicate": ("canceled", Stage.CANCELLED),
}


@dataclass(frozen=True, slots=True)
class Activity:
    """These are an issue's latest system notes, oldest first.

    GitLab renders label and state events as such notes, and names a label by a reference such as
    `~12`. `label_names` is keyed by those references.
    """

    notes: Sequence[Json]
    from_the_start: bool
    label_names: Mapping[str, str] = field(default_factory=dict)


def is_untouched(issue: Json) -> bool:
    """Every change of labels, assignees, state or status moves the update time."""
    return issue.get("updated_at") == issue.get("created_at")


def needs_activity(issue: Json) -> bool:
    """A closed issue's tells only when it was started, and only where issues have statuses."""
    return not is_untouched(issue) and (issue.get("state") == "opened" or bool(issue.get("status")))


def started_at(issue: Json) -> datetime | None:
    """A note gives no category, so only the default status is known to mean a start."""
    activity = issue.get(ACTIVITY)
    notes = activity.notes if activity and activity.from_the_start else ()
    starts = (note for note in notes if note.get("body") == _STARTING)
    return next((required_moment(note, "createdAt") for note in starts), None)


def labels_in(note: Json) -> tuple[list[str], list[str]]:
    """Return the references that were added and those that were removed.

    A deleted label has none, and the issue no longer has that label.
    """
    if not (match := _RELABELLING.fullmatch(note.get("body") or "")):
        return [], []
    added, removed = (
        [word for word in (match[part] or "").split() if "~" in word]
        for part in ("added", "removed")
    )
    return added, removed


def history_of(issue: Json, stage: Stage) -> History | None:
    if is_untouched(issue):
        return History((), complete=True)
    if not (activity := issue.get(ACTIVITY)):
        return None
    activity = _since_last_unnamed_label(activity)
    transitions = list(_transitions(activity))
    # Started work has had its status changed, even if no note that was read says so.
    explained = stage is Stage.OPEN or any(each.from_status for each in transitions)
    return History.of(transitions, complete=activity.from_the_start and explained)


def _since_last_unnamed_label(activity: Activity) -> Activity:
    """Such a change cannot be undone, and a history may have no gap."""
    for index, note in reversed(list(enumerate(activity.notes))):
        if any(each not in activity.label_names for part in labels_in(note) for each in part):
            return Activity(activity.notes[index + 1 :], False, activity.label_names)
    return activity


def _transitions(activity: Activity) -> Iterator[Transition]:
    """A note names only the new status, so the note before it gives the old one."""
    status = _FIRST_STATUS if activity.from_the_start else ""
    for note in activity.notes:
        body, at = note.get("body") or "", required_moment(note, "createdAt")
        if (match := _STATUS.fullmatch(body)) and match["name"] != status:
            category, stage = _DEFAULT_STATUSES.get(status, ("", Stage.UNKNOWN))
            yield Transition(at=at, from_stage=stage, from_status=Status(status, status, category))
            status = match["name"]
        elif _CLOSING.fullmatch(body):
            yield Transition(at=at, from_stage=Stage.OPEN)
        elif _REOPENING.fullmatch(body):
            yield Transition(at=at, from_stage=Stage.COMPLETED)
        elif count := _assignees_added(body):
            yield Transition(at=at, assignees_added=count)
        elif any(references := labels_in(note)):
            added, removed = (
                tuple(sorted(activity.label_names[each] for each in part)) for part in references
            )
            yield Transition(at=at, labels_added=added, labels_removed=removed)


def _assignees_added(body: str) -> int:
    match = _ASSIGNMENT.fullmatch(body)
    return (match["to"] or "").count("@") - (match["from"] or "").count("@") if match else 0
