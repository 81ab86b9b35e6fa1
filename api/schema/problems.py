"""What is wrong with a scope, and what to do about it."""

from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import Any

import strawberry

from model.run import DeliveryResult

# One sweep can overtake a delivery by chance.
UNANNOUNCED_SWEEPS = 2


class Severity(StrEnum):
    ERROR = "ERROR"
    WARNING = "WARNING"
    INFO = "INFO"


@strawberry.type
class Problem:
    severity: Severity
    text: str
    fix: str | None = None


def problems(scope: Mapping[str, Any], title: str, connected: bool) -> list[Problem]:
    """`scope` is one of `reads.feeds.scopes`, and `title` its provider's name."""
    found = _problems(scope, title, connected) if scope["enabled"] else ()
    return [Problem(severity=severity, text=text, fix=fix) for severity, text, fix in found]


def _problems(
    scope: Mapping[str, Any], title: str, connected: bool
) -> Iterator[tuple[Severity, str, str | None]]:
    secret = f"{scope['provider']}_WEBHOOK_SECRET"
    if not connected:
        yield (
            Severity.ERROR,
            f"This server has no credential for {title}, so these cards are not kept up to date.",
            "Set the credential and restart, or disable the scope.",
        )
        return
    if scope["missing"]:
        yield (
            Severity.ERROR,
            f"Two audits have not found it at {title}, so its cards have left the board.",
            "Give the credential access to it again, or disable the scope.",
        )
    elif error := scope["last_error"]:
        yield Severity.ERROR, error, "It is tried again by itself; `laneway doctor` tests it now."
    elif error := scope["read_error"]:
        yield (
            Severity.ERROR,
            f"Reads from {title} are failing, so these cards may be behind: {error}",
            "They wait and are tried again by themselves; none is dropped.",
        )
    if until := scope["rate_limited_until"]:
        yield (
            Severity.WARNING,
            f"{title}'s rate limit is used up until {until:%H:%M:%S} UTC.",
            "Reads wait, and none is dropped. If this recurs, give Laneway its own credential.",
        )
    if scope["aside"]:
        yield (
            Severity.WARNING,
            f"Items that could not be stored: {scope['aside']}.",
            "The pipeline page shows why, and can retry them.",
        )
    if scope["sweep_only"]:
        minutes = max(1, round((scope["interval_seconds"] or 120) / 60))
        yield (
            Severity.INFO,
            f"{title} is sweep-only, so its cards can be {minutes} min behind.",
            f"Add a webhook and set {secret}; `laneway doctor` prints its URL and events.",
        )
    elif scope["last_delivery_result"] == DeliveryResult.BAD_SIGNATURE:
        yield (
            Severity.WARNING,
            f"The last delivery to {title}'s webhook had a wrong signature.",
            f"Check that {secret} is the webhook's secret.",
        )
    elif scope["unannounced"] >= UNANNOUNCED_SWEEPS:
        yield (
            Severity.WARNING,
            "Sweeps keep finding changes that no webhook announced.",
            f"Check the webhook at {title}, which switches off hooks that fail.",
        )
    if scope["skipped"]:
        yield Severity.INFO, f"Items skipped for having no update time: {scope['skipped']}.", None
    for note in scope["notes"]:
        yield Severity.INFO, note, None
