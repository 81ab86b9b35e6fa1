"""Reads from a pull request's timeline when a review was first asked for, and first given.

Its list of reviews cannot tell. Gitea deletes a request from it once that is answered or withdrawn,
and dates a review there by its first pending comment.
"""

from datetime import datetime

from ingest.providers.gitea.history import TIMELINE
from ingest.providers.gitea.pulls.reviewers import submitted
from ingest.transport.json_fields import Json, dig, objects, required_moment

# This is the only bot that the API tells from a person.
_ACTIONS_USER_ID = -2


def may_have_reviews(item: Json) -> bool:
    """A request that was withdrawn leaves nothing but a new update time."""
    return bool(item["reviews"]) or item.get("updated_at") != item.get("created_at")


def has_both_times(item: Json) -> bool:
    return bool(first_requested_at(item) and first_reviewed_at(item))


def first_requested_at(item: Json) -> datetime | None:
    requests = _entries(item, "review_request")
    return _earliest([each for each in requests if not each.get("removed_assignee")])


def first_reviewed_at(item: Json) -> datetime | None:
    """A review that is begun through the API has an entry then, and another once submitted."""
    left_out = dig(item, "user", "id"), _ACTIONS_USER_ID
    given = (each for each in submitted(item["reviews"]) if dig(each, "user", "id") not in left_out)
    latest = {entry.get("review_id"): entry for entry in _entries(item, "review")}
    return _earliest([latest[each["id"]] for each in given if each["id"] in latest])


def _entries(item: Json, type: str) -> list[Json]:
    return [entry for entry in objects(item.get(TIMELINE)) if entry.get("type") == type]


def _earliest(entries: list[Json]) -> datetime | None:
    return min((required_moment(entry, "created_at") for entry in entries), default=None)
