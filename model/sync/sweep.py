"""Sweeps, which ask a connection what changed, and the bulk work on its scopes."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from uuid import UUID

from model.items.item import Pull
from model.items.keys import Handle

# One sweep can overtake a delivery by chance. This many in a row show that a scope's hook is dead.
UNANNOUNCED_SWEEPS = 2


class Work(StrEnum):
    """What only one process at a time does for a connection."""

    SWEEP = "SWEEP"
    EXISTENCE_CHECK = "EXISTENCE_CHECK"


@dataclass(frozen=True, slots=True, kw_only=True)
class SweepState:
    """`cost` is how many seconds the budget takes to make up for one sweep of every scope."""

    interval: float | None
    cost: float | None
    # Whether deliveries have never come, have stopped, or fail their signature.
    deliveries_lost: bool
    is_due: bool
    check_requests: int


@dataclass(frozen=True, slots=True)
class ChangedItem:
    """A row of a list of changes. `at` is by the provider's clock."""

    handle: Handle
    at: datetime | None


@dataclass(frozen=True, slots=True)
class OpenPull:
    """An open pull request, as the mirror has it. `closes` are the keys that its forge says."""

    handle: Handle
    pull: Pull
    closes: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True, kw_only=True)
class SweepReport:
    """How a sweep, or a turn of bulk work, went for one scope."""

    scope_id: UUID
    # How many of the scope's requests for a sweep it has served.
    served: int = 0
    # Seconds until it is due again.
    next_in: float = 0
    error: str | None = None
    # Whether the provider as a whole seems to be at fault, so that any good read ends the error.
    outage: bool = False
    # How many requests for an audit it has served; None if it was no audit.
    audited: int | None = None
