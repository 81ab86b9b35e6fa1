"""What a credential may still ask of its provider."""

from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto


class Urgency(Enum):
    """The order in which a budget is spent."""

    # Webhook reads, writes, and whatever a person waits for.
    LIVE = auto()
    # Sweeps, existence checks and pings: what keeps the board fresh, or says that it is not.
    CHANGES = auto()
    # Cold starts, audits and backfills.
    BULK = auto()


@dataclass(frozen=True, slots=True)
class Budget:
    """The scarcest of a provider's allowances, as one reply's headers state it.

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
    # Why the provider is out of reach, until its next good reply.
    trouble: str | None = None
