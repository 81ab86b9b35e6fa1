"""What entries of the change log add to the rows of `facet_count`."""

from collections import defaultdict
from typing import Any


class Recount:
    def __init__(self) -> None:
        # By facet, kind and values; then by state.
        self._steps: defaultdict[tuple[Any, ...], dict[str, int]] = defaultdict(dict)

    def add(self, entry: dict[str, Any]) -> dict[str, Any]:
        """Returns the entry."""
        if entry["before"] != entry["after"]:
            self._step(entry["kind"], entry["before"], -1)
            self._step(entry["kind"], entry["after"], 1)
        return entry

    def rows(self) -> list[dict[str, Any]]:
        return [
            {"facet": facet, "kind": kind, "members": [] if of == [None] else of, "cards": cards}
            for (facet, kind, *of), cards in self._steps.items()
            if any(cards.values())
        ]

    def _step(self, kind: str, card: dict[str, Any] | None, step: int) -> None:
        if not card:
            return
        state = str(card["state"])
        for key in (
            ("labels", kind, *card["labels"]),
            ("assignees", kind, *card["assignees"]),
            ("agent", kind, *sorted({card["agent"], card["job_agent"]} - {None})),
            ("team", kind, card["team"]),
        ):
            cards = self._steps[key]
            cards[state] = cards.get(state, 0) + step
