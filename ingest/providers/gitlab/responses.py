"""Reads GitLab's errors, and what is left of the budget."""

from datetime import UTC, datetime, timedelta

from ingest.errors import (
    CredentialRefused,
    Forbidden,
    ProviderError,
    RateLimited,
    TooHeavy,
)
from ingest.transport.http import ResponseParser
from ingest.transport.json_fields import Json, dig, objects, text_at
from ingest.transport.reply import Reply
from model.sync.budget import Budget

OLDEST = (17, 0)
OLDEST_NAME = ".".join(map(str, OLDEST))

_MINUTE = 60
_HOUR = 3600
# An error's path has an item's index at this place: project, mergeRequests, nodes, 3.
ITEM_DEPTH = 3
_UNKNOWN_NAME_AT = {"undefinedField": "fieldName", "argumentNotAccepted": "argumentName"}


class NotFound(ProviderError):
    """It does not exist, or the token cannot see it. A bad token would have given 401."""


class NoSuchRoute(ProviderError):
    """The address is wrong, or the server is older than this part of the API."""


class Invalid(ProviderError):
    """GitLab rejected what the request says."""


class Conflict(ProviderError):
    """What the request would create exists already, or GitLab wants a CAPTCHA solved for it."""


class UnknownFields(ProviderError):
    """The server is older than these GraphQL fields or arguments."""

    def __init__(self, names: frozenset[str]) -> None:
        super().__init__(
            f"this GitLab has no {', '.join(sorted(names))}; upgrade it to {OLDEST_NAME} or later"
        )
        self.names = names


def raise_for_error(reply: Reply) -> None:
    message = text_at(reply.json, "message")
    said = message or text_at(reply.json, "error_description") or text_at(reply.json, "error")
    said = (said or _field_errors(reply) or f"HTTP {reply.status}")[:200]
    match reply.status:
        case 429:
            raise RateLimited(reply.number("Retry-After") or _until_reset(reply) or _MINUTE)
        case 401:
            raise CredentialRefused(
                "GitLab refused the token; check that GITLAB_TOKEN is right and has not expired"
            )
        case 403:
            raise Forbidden(
                f"GitLab denied access ({said}); give the token the read_api scope and the"
                " Reporter role, where a new group or project token is a Guest"
            )
        # The API's own misses have a message. One without comes from a router or a proxy.
        case 404 if message and message.startswith("404 "):
            raise NotFound(f"GitLab said: {said}")
        case 404:
            raise NoSuchRoute(
                "GitLab's API is not at that address (HTTP 404); check LANEWAY_GITLAB_URL, and"
                " that no proxy decodes %2F in paths"
            )
        case 408:
            raise TooHeavy("GitLab answered HTTP 408: its database timed out")
        case status if status >= 500:
            return
    if errors := objects(dig(reply.json, "errors")):
        failure = _graphql_error(errors)
        # An error within one item is for the caller, who knows what that item can do without.
        confined = all(len(error.get("path") or ()) > ITEM_DEPTH for error in errors)
        if isinstance(failure, TooHeavy) or not (confined and dig(reply.json, "data")):
            raise failure
    if reply.status >= 400:
        kind = {400: Invalid, 409: Conflict, 422: Invalid}.get(reply.status, ProviderError)
        raise kind(f"GitLab answered HTTP {reply.status}: {said}")


def _field_errors(reply: Reply) -> str:
    """Read a failed validation, whose message lists faults, or maps each field to its own."""
    fields = dig(reply.json, "message")
    if isinstance(fields, list):
        return "; ".join(map(str, fields))
    if spam := text_at(fields, "error"):
        return spam
    return "; ".join(
        f"{name} {' and '.join(map(str, faults))}".removeprefix("base ")
        for name, faults in (fields.items() if isinstance(fields, dict) else ())
        if isinstance(faults, list)
    )


def _graphql_error(errors: list[Json]) -> ProviderError:
    unknown = frozenset(
        str(dig(error, "extensions", place))
        for error in errors
        if (place := _UNKNOWN_NAME_AT.get(dig(error, "extensions", "code")))
    )
    if unknown:
        return UnknownFields(unknown)
    said = "; ".join(str(error.get("message"))[:200] for error in errors[:3])
    heavy = any(sign in said.lower() for sign in ("complexity", "timeout", "timed out"))
    return (TooHeavy if heavy else ProviderError)(f"GitLab said: {said}")


def budget(reply: Reply) -> Budget | None:
    """Read the budget. `Limit` is per minute; `Observed` and `Remaining` span the whole window."""
    a_minute, remaining = reply.number("RateLimit-Limit"), reply.number("RateLimit-Remaining")
    if not a_minute or remaining is None:
        return None
    observed, seconds = reply.number("RateLimit-Observed"), _until_reset(reply)
    if observed is None:
        # A proxy's own limit is not scaled, and a reset that is far off belongs to an hourly one.
        limit, period = a_minute, float(_HOUR if (seconds or 0) > 2 * _MINUTE else _MINUTE)
    else:
        limit = observed + remaining
        period = max(_MINUTE * limit / a_minute, seconds or 1)
    resets_at = datetime.now(UTC) + timedelta(seconds=seconds) if seconds else None
    return Budget(limit, remaining, period, resets_at)


def _until_reset(reply: Reply) -> float | None:
    """Measure by GitLab's own clock, which may not be ours."""
    reset = reply.number("RateLimit-Reset")
    return min(max(reset - reply.date.timestamp(), 1), _HOUR) if reset else None


PARSER = ResponseParser("GitLab", raise_for_error, budget)
