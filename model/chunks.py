"""Takes large collections a part at a time."""

import math
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


def chunks(values: Sequence[T], size: int) -> list[Sequence[T]]:
    return [values[start : start + size] for start in range(0, len(values), size)]


def quarters(values: Sequence[T]) -> list[Sequence[T]]:
    """Return at most four parts, and fewer where one would be too small to be worth a statement."""
    return chunks(values, max(50, math.ceil(len(values) / 4)))


def take(values: set[T], most: int) -> set[T]:
    """Remove up to that many values from the set, and return them."""
    return {values.pop() for _ in range(min(most, len(values)))}
