"""Takes large collections a part at a time."""

from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


def chunks(values: Sequence[T], size: int) -> list[Sequence[T]]:
    return [values[start : start + size] for start in range(0, len(values), size)]


def take(values: set[T], most: int) -> set[T]:
    """Remove up to that many values from the set, and return them."""
    return {values.pop() for _ in range(min(most, len(values)))}
