"""Works out whose review a merge request waits for, since when, and when it had its reviews.

Only system notes give the times, and they are stored in English, whatever a reader's language.
"""

import re
from datetime import datetime

from ingest.providers.gitlab.people import people
from ingest.transport.json_fields import Json, dig, objects, required_moment, text_at
from model.items.item import Person

# Laneway adds this field to a merge request.
SYSTEM_NOTES = "system_notes"
HAS_REVIEWED = {"reviewed", "approved", "requested_changes"}

_REQUEST = re.compile(r"requested review from (.*?)(?: and removed .*)?")
_USERNAME = re.compile(r"@([\w.-]+)")
_VERDICTS = ("approved this merge request", "requested changes")
_REVIEWS = (*_VERDICTS, "left review comments")


def awaited(request: Json) -> tuple[Person, ...]:
    return people(objects(request.get("awaited_reviewers")))


def requested_at(request: Json) -> datetime | None:
    """A request that no note shows counts from the creation."""
    latest: dict[str, datetime] = {}
    for note in _system_notes(request):
        if match := _REQUEST.fullmatch(note.get("body") or ""):
            names = _USERNAME.findall(match[1].lower())
            latest |= dict.fromkeys(names, required_moment(note, "createdAt"))
    times = (
        latest.get(user["username"].lower()) or required_moment(request, "created_at")
        for user in objects(request.get("awaited_reviewers"))
    )
    return min(times, default=None)


def reviewed_at(request: Json) -> datetime | None:
    verdicts = [note for note in _system_notes(request) if note.get("body") in _VERDICTS]
    return required_moment(verdicts[-1], "createdAt") if verdicts else None


def first_requested_at(request: Json) -> datetime | None:
    asked = (note for note in _system_notes(request) if _REQUEST.fullmatch(note.get("body") or ""))
    return next((required_moment(note, "createdAt") for note in asked), None)


def first_reviewed_at(request: Json) -> datetime | None:
    """The note of an approval stays when the approval is revoked, or reset by a push."""
    author = text_at(request, "author", "username")
    times = (
        required_moment(note, "createdAt")
        for note in _system_notes(request)
        if note.get("body") in _REVIEWS
        if text_at(note, "author", "username") != author and not dig(note, "author", "bot")
    )
    return next(times, None)


def _system_notes(request: Json) -> list[Json]:
    """Return them oldest first."""
    notes = objects(request.get(SYSTEM_NOTES))
    return sorted(notes, key=lambda note: required_moment(note, "createdAt"))
