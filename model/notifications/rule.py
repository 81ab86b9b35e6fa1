"""Defines a notification rule, and checks one that an admin wants to save."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import timedelta
from enum import StrEnum
from hashlib import sha256
from typing import Any

from model.errors import Refused
from model.events.event import EventKind
from model.notifications.digest import DigestSchedule

MOST_RULES = 100
LONGEST_NAME = 80
# A digest lists the reviews that have waited this long, unless its rule has a wait of its own.
USUAL_REVIEW_WAIT = timedelta(hours=24)
_LONGEST_WAIT_HOURS = 90 * 24


class DestinationType(StrEnum):
    SLACK = "SLACK"
    WEBHOOK = "WEBHOOK"


@dataclass(frozen=True, slots=True, kw_only=True)
class Rule:
    """`filter` has fields of the API's filter, with its teams and parents as ids."""

    name: str
    destination: str
    filter: Mapping[str, Any] = field(default_factory=dict)
    events: Sequence[EventKind] = ()
    review_wait_hours: float | None = None
    failing_scopes: bool = False
    digest: DigestSchedule | None = None
    paused: bool = False

    @property
    def version(self) -> str:
        chosen = [getattr(self, each.name) for each in fields(Rule)]
        return sha256(json.dumps(chosen, sort_keys=True, default=repr).encode()).hexdigest()[:16]

    @property
    def review_wait(self) -> timedelta:
        hours = self.review_wait_hours
        return timedelta(hours=hours) if hours else USUAL_REVIEW_WAIT


def checked(rule: Rule, others: Sequence[Rule]) -> Rule:
    """Return the rule as it is stored, or raise `Refused`."""
    name = " ".join(rule.name.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise Refused(f"a rule's name is from 1 to {LONGEST_NAME} characters of text")
    if any(other.name.casefold() == name.casefold() for other in others):
        raise Refused(f"a rule called {name!r} exists already; edit it, or choose another name")
    if len(others) >= MOST_RULES:
        raise Refused(f"there are {MOST_RULES} notification rules already; delete one first")
    if rule.review_wait_hours is not None and not 0 < rule.review_wait_hours <= _LONGEST_WAIT_HOURS:
        raise Refused(f"a review's wait is more than 0 hours, and at most {_LONGEST_WAIT_HOURS:,}")
    if not (rule.events or rule.review_wait_hours or rule.failing_scopes or rule.digest):
        raise Refused("this rule would send nothing; choose what it tells of")
    return replace(rule, name=name, events=[kind for kind in EventKind if kind in rule.events])
