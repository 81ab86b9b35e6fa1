"""Counts of a model's tokens, and their prices."""

import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import astuple, dataclass
from typing import Any

# The server stores no more than this for one attempt.
MAX_TOKENS = 2**31 - 1


@dataclass(frozen=True, slots=True)
class Tokens:
    """`input` includes `cached`, the tokens that were read from the provider's cache."""

    input: int = 0
    cached: int = 0
    output: int = 0

    def __bool__(self) -> bool:
        return any(astuple(self))

    def __add__(self, other: "Tokens") -> "Tokens":
        return self._combine(other, operator.add)

    def __sub__(self, other: "Tokens") -> "Tokens":
        """No count falls below zero."""
        return self._combine(other, lambda own, theirs: max(0, own - theirs))

    def at_least(self, other: "Tokens") -> "Tokens":
        return self._combine(other, max)

    def _combine(self, other: "Tokens", how: Callable[[int, int], int]) -> "Tokens":
        return Tokens(*map(how, astuple(self), astuple(other)))


def count_in(fields: Any, name: str) -> int:
    """Return a count from a program's JSON, or 0 where it is absent or makes no sense."""
    count = fields.get(name) if isinstance(fields, dict) else None
    return count if type(count) is int and 0 <= count <= MAX_TOKENS else 0


@dataclass(frozen=True, slots=True)
class TokenPrices:
    """Each price is in dollars per million tokens."""

    input: float
    cached: float
    output: float

    def cost(self, tokens: Tokens) -> float:
        fresh = max(0, tokens.input - tokens.cached)
        total = fresh * self.input + tokens.cached * self.cached + tokens.output * self.output
        return total / 1_000_000


def parse_prices(given: Any) -> TokenPrices:
    """Parse `1.25,0.125,10`, a list of three, or a table of `input`, `cached` and `output`."""
    if isinstance(given, Mapping) and len(given) == 3:
        given = [given.get(name) for name in ("input", "cached", "output")]
    parts = given if isinstance(given, list) else re.split(r"\s*[,/]\s*|\s+", str(given).strip())
    prices = [str(each).strip().removeprefix("$") for each in parts]
    if len(prices) != 3 or not all(re.fullmatch(r"\d{1,6}(\.\d*)?|\.\d+", each) for each in prices):
        raise ValueError(
            "write the dollars per million input, cached and output tokens, such as 1.25,0.125,10"
        )
    return TokenPrices(*map(float, prices))
