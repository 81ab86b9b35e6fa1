"""Works out whose review a pull request waits for, since when, and when it last had one.

The pull request's own list of requested reviewers also has those who have reviewed. So these go by
its list of reviews, in which a request is an entry too.
"""

from datetime import datetime

from ingest.providers.gitea.people import people
from ingest.transport.json_fields import Json, moment, objects, text_at
from model.items.item import Person

VERDICTS = ("APPROVED", "REQUEST_CHANGES")
REQUEST = "REQUEST_REVIEW"


def submitted(reviews: list[Json]) -> list[Json]:
    """Return reviews oldest first, without the pending ones that authors and admins are shown."""
    shown = (review for review in reviews if review["state"] != "PENDING")
    return sorted(shown, key=lambda review: review["id"])


def standing_requests(reviews: list[Json]) -> list[Json]:
    latest = {
        (text_at(review, "user", "id"), text_at(review, "team", "id")): review
        for review in submitted(reviews)
    }
    return [review for review in latest.values() if review["state"] == REQUEST]


def awaited(reviews: list[Json]) -> tuple[Person, ...]:
    users = [each.get("user") for each in standing_requests(reviews) if not each.get("team")]
    return people(objects(users))


def requested_at(reviews: list[Json]) -> datetime | None:
    return min(_times(standing_requests(reviews)), default=None)


def reviewed_at(reviews: list[Json]) -> datetime | None:
    verdicts = [each for each in reviews if each["state"] in VERDICTS and not each.get("dismissed")]
    return max(_times(verdicts), default=None)


def changes_answered(reviews: list[Json]) -> bool:
    """Gitea keeps a request for changes until its author's next review."""
    standing = (each for each in reviews if each.get("official") and not each.get("dismissed"))
    asking = {text_at(x, "user", "id") for x in standing if x["state"] == "REQUEST_CHANGES"}
    return bool(asking) and asking <= {text_at(x, "user", "id") for x in standing_requests(reviews)}


def _times(reviews: list[Json]) -> list[datetime]:
    return [time for review in reviews if (time := moment(review.get("submitted_at")))]
