"""Collects conditions on the table `card`, with their parameters."""

from typing import Any


class Where:
    """A statement `stops_early` if it looks only at given cards, or at the first that match.

    One that `takes_join` puts `join` after the table, where a search may need it.
    """

    def __init__(self, *, stops_early: bool = False, takes_join: bool = False) -> None:
        self.stops_early = stops_early
        self.takes_join = takes_join
        self.join = ""
        self.arguments: list[Any] = []
        self._conditions: list[str] = []
        # This is true once a condition leads, by an index, to few cards.
        self.is_narrow = False
        # This is true where a search matches much of the board.
        self.is_broad = False

    def bind(self, value: Any) -> str:
        self.arguments.append(value)
        return f"${len(self.arguments)}"

    def add(self, condition: str, *values: Any) -> None:
        """Add a condition in which each `{}` stands for one of the values."""
        self._conditions.append(condition.format(*map(self.bind, values)))

    def take(self) -> str:
        """Return the conditions so far and begin anew, for another part of the same statement."""
        taken, self._conditions = str(self), []
        self.is_narrow = self.is_broad = False
        return taken

    def __str__(self) -> str:
        return " AND ".join(self._conditions) or "true"
