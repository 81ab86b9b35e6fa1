"""Keeps each item's figures current. Nothing else writes them."""

from collections.abc import Iterable
from uuid import UUID

from model.chunks import take
from model.figures.facts import FigureFacts, ItemFigures
from model.figures.units import Units
from model.store.db.changes import Change
from model.store.db.transaction import Transaction
from model.store.figures import item_figures, theme_rules

MOST_AT_ONCE = 2000


async def measure(change: Change) -> list[UUID]:
    """Work out the theme, effort and times of each changed item, and of its work unit."""
    tx, written = change.tx, []
    rules = await theme_rules.load(tx) if change.to_measure else []
    while ids := take(change.to_measure, MOST_AT_ONCE):
        items = await _with_relatives(tx, ids)
        measured = await tx.meanwhile(Units(items, rules).figures_of, list(items.values()))
        changed = [each for each in measured if each != items[each.item_id].stored]
        await item_figures.put(change, changed)
        change.to_measure |= await _dependents(tx, [(items[x.item_id].stored, x) for x in changed])
        change.to_measure.difference_update(items)
        written += [each.item_id for each in changed]
    return written


async def _with_relatives(tx: Transaction, ids: set[UUID]) -> dict[UUID, FigureFacts]:
    """Load the items with their ancestors, and with all that they close or are closed by."""
    items = {item.id: item for item in await item_figures.facts(tx, ids)}
    # Any link from a pull request can date the start of an issue.
    wanted = _relatives(items.values()).union(*(item.linked for item in items.values()))
    while missing := wanted - items.keys():
        found = await item_figures.facts(tx, missing)
        items |= {item.id: item for item in found}
        wanted = _relatives(found)
    return items


def _relatives(items: Iterable[FigureFacts]) -> set[UUID]:
    return {id for item in items for id in (*item.closing, item.parent) if id}


async def _dependents(
    tx: Transaction, changes: list[tuple[ItemFigures | None, ItemFigures]]
) -> set[UUID]:
    """Return the children that may inherit a new theme, and the parents that have lost a child."""
    stored = [(before, after) for before, after in changes if before]
    rethemed = [after.item_id for before, after in stored if before.theme != after.theme]
    left = {old.parent for old, new in stored if old.parent and old.parent != new.parent}
    return left.union(await item_figures.children(tx, rethemed))
