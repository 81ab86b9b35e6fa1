"""Defines sweeps, which ask a connection what changed, and the bulk work on its scopes."""

from collections.abc import AsyncIterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from uuid import UUID

from model.items.item import Pull
from model.items.keys import Handle

# One sweep can overtake a delivery by chance. This many in a row show that a scope's hook is dead.
UNANNOUNCED_SWEEPS = 2


class Work(StrEnum):
    """Only one process at a time does each of these for a connection."""

    SWEEP = "SWEEP"
    EXISTENCE_CHECK = "EXISTENCE_CHECK"


@dataclass(frozen=True, slots=True, kw_only=True)
class SweepState:
    """`cost` is how many seconds the budget takes to make up for one sweep of every scope."""

    interval: float | None
    cost: float | None
    # This is true if deliveries have never come, have stopped, or fail their signature.
    deliveries_lost: bool
    is_due: bool
    check_requests: int


@dataclass(frozen=True, slots=True)
class ChangedItem:
    """This is a row of a provider's list of changes. `at` is by the provider's clock."""

    handle: Handle
    at: datetime | None


@dataclass(frozen=True, slots=True)
class OpenPull:
    """The mirror has this pull request as open. `closes` has the keys that its forge lists."""

    handle: Handle
    pull: Pull
    closes: frozenset[str] = frozenset()


# They come in parts, so that a sweep's memory need not grow with their number.
OpenPulls = AsyncIterable[Sequence[OpenPull]]


@dataclass(frozen=True, slots=True, kw_only=True)
class SweepReport:
    """A report says how a sweep, or a turn of bulk work, went for one scope."""

    scope_id: UUID
    # It has served this many of the scope's requests for a sweep.
    served: int = 0
    # The scope is due again in this many seconds.
    next_in: float = 0
    error: str | None = None
    # This is true if the whole provider seems at fault, so that any good read ends the error.
    outage: bool = False
    # It has served this many requests for an audit. This is None if it was no audit.
    audited: int | None = None
