"""Maintains the card counts: works out what a change adds to them, and rebuilds them."""

from collections import defaultdict
from typing import Any

from model.board.facets import COUNTED_FACETS, Facet
from model.store.db.changes import locked, reset_subscribers
from model.store.db.database import Store
from model.store.db.statements import Statements

sql = Statements(__file__)


class CountChanges:
    """Sums up what entries of the change log add to the rows of `facet_count`."""

    def __init__(self) -> None:
        # The steps are by facet, kind and values, and then by state.
        self._steps: defaultdict[tuple[Any, ...], dict[str, int]] = defaultdict(dict)

    def add(self, entry: dict[str, Any]) -> dict[str, Any]:
        """Count the entry, and return it."""
        if entry["before"] != entry["after"]:
            self._step(entry["kind"], entry["before"], -1)
            self._step(entry["kind"], entry["after"], 1)
        return entry

    def rows(self) -> list[dict[str, Any]]:
        return [
            {"facet": facet, "kind": kind, "members": members, "cards": cards}
            for (facet, kind, *members), cards in self._steps.items()
            if any(cards.values())
        ]

    def _step(self, kind: str, card: dict[str, Any] | None, step: int) -> None:
        if not card:
            return
        state = str(card["state"])
        for facet in COUNTED_FACETS:
            cards = self._steps[facet.name, kind, *facet.values_in(card)]
            cards[state] = cards.get(state, 0) + step


async def rebuild(store: Store) -> bool:
    """Replace the counts that are wrong, and say whether any was. Only then is the lock taken."""
    async with store.snapshot() as tx:
        wrong = [each for each in _counts() if await tx.value(sql.differs.format(**each))]
    if wrong:
        async with locked(store, "a recount") as change:
            for each in wrong:
                await change.tx.rows(sql.clear.format(**each))
                await change.tx.rows(sql.fill.format(**each))
            # A subscriber adds each change to the counts that it has, so it must start again.
            await reset_subscribers(change)
    return bool(wrong)


def _counts() -> list[dict[str, str]]:
    """Describe each count apart, so that a million cards stay within the statement timeout."""
    lanes = {
        "table": "card_count",
        "columns": "kind, state, provider, repo, cards",
        "kept": "cards <> 0",
        "rows": "true",
        "counted": sql.by_scope,
    }
    facets = [
        {
            "table": "facet_count",
            "columns": "facet, kind, members, cards",
            "kept": "cards <> '{}'",
            "rows": f"facet = '{facet.name}'",
            "counted": _counted(facet),
        }
        for facet in COUNTED_FACETS
    ]
    return [lanes, *facets]


def members_of(facet: Facet) -> str:
    """Return SQL for a card's values of the facet, as `facet_count` holds them."""
    columns = ", ".join(facet.columns)
    return columns if facet.is_list else sql.distinct_values.format(columns=columns)


def _counted(facet: Facet) -> str:
    columns = ", ".join(facet.columns)
    return sql.by_facet.format(facet=facet.name, columns=columns, members=members_of(facet))
