"""Works out whose review a pull request waits for, since when, and when it had its reviews."""

from datetime import datetime

from ingest.providers.github.partial import TIMELINE
from ingest.providers.github.people import login_of, people
from ingest.transport.json_fields import Json, dig, moment, nodes, required_moment, text_at
from model.items.item import Person

_VERDICTS = ("APPROVED", "CHANGES_REQUESTED")


def awaited(pull: Json) -> tuple[Person, ...]:
    """GitHub drops a request once its reviewer has reviewed."""
    logins = filter(None, map(_reviewer, nodes(pull, "reviewRequests")))
    return people({"login": login} for login in logins)


def requested_at(pull: Json) -> datetime | None:
    """Only the timeline dates a request. One that it does not show counts from the creation."""
    latest = {_reviewer(event): moment(event.get("createdAt")) for event in nodes(pull, TIMELINE)}
    standing = map(_reviewer, nodes(pull, "reviewRequests"))
    times = (latest.get(each) or required_moment(pull, "createdAt") for each in standing)
    return min(times, default=None)


def reviewed_at(pull: Json) -> datetime | None:
    reviews = nodes(pull, "latestOpinionatedReviews")
    times = (moment(each.get("submittedAt")) for each in reviews if each["state"] in _VERDICTS)
    return max(filter(None, times), default=None)


def first_requested_at(pull: Json) -> datetime | None:
    """An app's review is not counted, so a request to an app begins no wait."""
    events = (each for each in nodes(pull, TIMELINE) if not _is_app(each.get("requestedReviewer")))
    return min(filter(None, (moment(each.get("createdAt")) for each in events)), default=None)


def first_reviewed_at(pull: Json) -> datetime | None:
    """Reviews are listed as they were begun. The author's replies in threads are among them."""
    author = login_of(pull.get("author"))
    times = (
        moment(review.get("submittedAt"))
        for review in nodes(pull, "reviews")
        if login_of(review.get("author")) != author and not _is_app(review.get("author"))
    )
    return min(filter(None, times), default=None)


def changes_answered(pull: Json) -> bool:
    """GitHub keeps a request for changes until its author's next review."""
    reviews = nodes(pull, "latestOpinionatedReviews")
    asking = {text_at(x, "author", "login") for x in reviews if x["state"] == "CHANGES_REQUESTED"}
    return bool(asking) and asking <= set(
        filter(None, map(_reviewer, nodes(pull, "reviewRequests")))
    )


def _is_app(actor: Json | None) -> bool:
    return bool(dig(actor, "__typename") == "Bot")


def _reviewer(request: Json) -> str | None:
    """Return the user's login. All teams and apps count as one reviewer, which is None."""
    return text_at(request, "requestedReviewer", "login")
