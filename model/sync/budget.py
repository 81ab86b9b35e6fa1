"""Describes what a credential may still ask of its provider."""

from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto


class Urgency(Enum):
    """A budget is spent in this order."""

    # This is for webhook reads, writes, and whatever a person waits for.
    LIVE = auto()
    # Sweeps, existence checks and pings keep the board fresh, or say that it is not.
    CHANGES = auto()
    # This is for cold starts, audits and backfills.
    BULK = auto()


@dataclass(frozen=True, slots=True)
class Budget:
    """A budget is the scarcest of a provider's allowances, as one reply's headers state it.

    `limit` comes back every `period` seconds: all at once at `resets_at`, or, where that is None,
    continuously. `cost` is what the request took.
    """

    limit: int
    remaining: int
    period: float = 3600
    resets_at: datetime | None = None
    cost: int = 1


@dataclass(frozen=True, slots=True)
class GateState:
    """`sweep_share` is the part of the budget that sweeps take at their present interval."""

    shut_until: datetime | None = None
    budget: Budget | None = None
    observed_at: datetime | None = None
    sweep_share: float = 0
    # This says why the provider is out of reach, until its next good reply.
    trouble: str | None = None
