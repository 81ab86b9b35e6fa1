"""Says what is wrong with a connection or a scope, and what to do about it."""

import math
from collections.abc import Iterator, Mapping
from datetime import timedelta
from enum import StrEnum
from typing import Any

import strawberry

from model.program import PROGRAM
from model.sync.sweep import UNANNOUNCED_SWEEPS

# A queued read that has waited this long is late, and so is a due sweep that nobody has begun.
LATE = timedelta(seconds=20)
_LONGEST_SWEEP = timedelta(minutes=10)

_ERRORS = ("last_error", "bulk_error", "read_error")
_IS_IT_RUNNING = f"Check that a `{PROGRAM} serve` with the role `all` or `ingest` is running."


class Severity(StrEnum):
    ERROR = "ERROR"
    WARNING = "WARNING"
    INFO = "INFO"


@strawberry.type
class Problem:
    severity: Severity
    text: str
    fix: str | None = None
    retryable: bool = strawberry.field(
        default=False, description="Whether the mutation `sweep` tries now what would wait."
    )


def _error(text: str, fix: str, *, retryable: bool = True) -> Problem:
    return Problem(severity=Severity.ERROR, text=text, fix=fix, retryable=retryable)


def _warning(text: str, fix: str) -> Problem:
    return Problem(severity=Severity.WARNING, text=text, fix=fix)


def _note(text: str, fix: str | None = None) -> Problem:
    return Problem(severity=Severity.INFO, text=text, fix=fix)


def severity_rank(problem: Problem) -> int:
    return list(Severity).index(problem.severity)


def not_connected(title: str) -> Problem:
    return _error(
        f"This server has no credential for {title}, so these cards are not kept up to date.",
        "Set the credential and restart, or disable the scope.",
        retryable=False,
    )


def of_connection(status: Mapping[str, Any], title: str, variable: str) -> Iterator[Problem]:
    """Yield the problems that all of a connection's scopes share.

    `status` comes from `statuses.connections`, and `variable` holds the webhook's secret.
    """
    if delay := _delay(status, title):
        yield delay
    if status["sweep_only"]:
        minutes = math.ceil((status["interval_seconds"] or 90) / 60)
        yield _note(
            f"{title} is sweep-only, so its cards can be {minutes} min behind.",
            f"Set {variable}, and run `{PROGRAM} webhooks install`.",
        )
    elif status["bad_signature"]:
        yield _warning(
            f"The last delivery to {title}'s webhook had a wrong signature, so sweeps stand in.",
            f"Check that {variable} is the webhook's secret, or run `{PROGRAM} webhooks install`.",
        )
    if status["checking"]:
        yield _note(
            "Deliveries may have been missed, so a deleted item may still show. A check is due."
        )
    if status["starting_scopes"] and (until := status["bulk_waits_until"]):
        yield _warning(
            f"Some scopes' cards are missing: their first reads wait until {until:%H:%M} UTC.",
            f"The rest of {title}'s rate limit is kept for new changes. They go on by themselves.",
        )


def _delay(status: Mapping[str, Any], title: str) -> Problem | None:
    """Say why changes are not reaching the board. The first cause is enough: the rest follow."""
    now, oldest, due = status["now"], status["oldest_key_at"], status["healthy_due_at"]
    if trouble := status["trouble"]:
        return _error(
            f"These cards may be behind: {trouble}.",
            f"Reads wait, and none is dropped; `{PROGRAM} doctor` tests it now.",
        )
    if until := status["rate_limited_until"]:
        return _warning(
            f"{title}'s rate limit is used up until {until:%H:%M:%S} UTC.",
            "Reads wait, and none is dropped. If this recurs, give Laneway its own credential.",
        )
    keys_are_old = oldest and now - oldest > LATE
    # A sweep of many scopes takes a while, and they stay due until it ends.
    allowed = LATE + timedelta(seconds=status["sweeping"] * (status["interval_seconds"] or 0))
    sweep_is_late = due and now - due > min(allowed, _LONGEST_SWEEP)
    if (until := status["sweeps_wait_until"]) and (
        keys_are_old or status["checking"] or (due and now - due > LATE)
    ):
        return _warning(
            f"Sweeps of {title} wait until {until:%H:%M:%S} UTC: the rest of its rate limit is kept"
            " for webhook reads.",
            "If this recurs, give Laneway its own credential.",
        )
    if keys_are_old:
        return _warning(
            f"Changes at {title} have waited over {LATE.seconds} s to be read, so cards lag.",
            f"A burst, or a slow {title}, passes by itself. {_IS_IT_RUNNING}",
        )
    if sweep_is_late and status["sweeping"]:
        return _warning(
            f"A sweep of {title} is taking longer than its interval, so cards may be behind.",
            f"It goes on by itself. If it lasts, `{PROGRAM} doctor` shows whether {title} is slow.",
        )
    if sweep_is_late:
        return _warning(f"A sweep of {title} is overdue, so cards may be behind.", _IS_IT_RUNNING)
    return None


def of_scope(scope: Mapping[str, Any], title: str, trouble: str | None) -> Iterator[Problem]:
    """Yield the problems of one row of `statuses.scopes`, apart from its connection's `trouble`."""
    own = {name: scope[name] for name in _ERRORS if scope[name] != trouble}
    if scope["missing"]:
        yield _error(
            f"Two audits have not found it at {title}, so its cards have left the board.",
            "Give the credential access to it again, or disable the scope.",
        )
    elif error := own.get("last_error") or own.get("bulk_error"):
        yield _error(error, f"It is tried again by itself; `{PROGRAM} doctor` tests it now.")
    elif error := own.get("read_error"):
        yield _error(
            f"Reads from {title} are failing, so these cards may be behind: {error}",
            "They wait and are tried again by themselves; none is dropped.",
        )
    yield from of_purge(scope)
    if scope["aside"]:
        yield _warning(
            f"Items that could not be stored: {scope['aside']}.",
            "The pipeline page shows why, and can retry them.",
        )
    if scope["unannounced"] >= UNANNOUNCED_SWEEPS and not scope["sweep_only"]:
        yield _warning(
            "Sweeps keep finding changes that no webhook announced, so they stand in for it.",
            f"Its hook at {title} may be missing or switched off;"
            f" run `{PROGRAM} webhooks install`.",
        )
    if scope["skipped"]:
        yield _note(f"Items skipped for having no update time: {scope['skipped']}.")
    yield from map(_note, scope["notes"])


def of_purge(scope: Mapping[str, Any]) -> Iterator[Problem]:
    if due_at := scope["purge_due_at"]:
        yield _warning(
            f"If it is still missing after {due_at:%Y-%m-%d %H:%M} UTC, its transcripts and"
            " writes lose their text for good.",
            "To keep them, give the credential access to it again.",
        )
