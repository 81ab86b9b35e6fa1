"""Defines what a run has used."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Usage:
    """None is unknown, never zero. Input tokens include those read from or written to a cache."""

    cost_usd: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
