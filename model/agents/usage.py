"""Defines what a run has used."""

from dataclasses import dataclass

from model.errors import Refused

MOST_DOLLARS = 1_000_000


@dataclass(frozen=True, slots=True)
class Usage:
    """None is unknown, never zero. Input tokens include those read from or written to a cache."""

    cost_usd: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None

    def __post_init__(self) -> None:
        if not 0 <= (self.cost_usd or 0) <= MOST_DOLLARS:
            raise Refused(f"`costUsd` must be from 0 to {MOST_DOLLARS}")
        if min(self.input_tokens or 0, self.output_tokens or 0) < 0:
            raise Refused("a number of tokens cannot be negative")
