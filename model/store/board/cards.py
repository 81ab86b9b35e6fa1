"""Loads what decides each card, stores cards, and writes them to the change log."""

from collections.abc import Collection, Sequence, Set
from typing import Any
from uuid import UUID

from model.board.card import Card, CardFacts
from model.board.facets import LOGGED_COLUMNS
from model.store.board.card_facts import facts_of
from model.store.board.kept_counts import CountChanges
from model.store.db.changes import Change
from model.store.db.statements import Statements
from model.store.db.transaction import Transaction
from model.store.db.upsert import upsert_of
from model.tables.board import CardRow

sql = Statements(__file__)


def facts_statement(more_columns: str = "", more_joins: str = "") -> str:
    return sql.facts.format(
        shows_as_parent=sql.shows_as_parent, more_columns=more_columns, more_joins=more_joins
    )


_FACTS = facts_statement()
_DEPENDENTS = sql.dependents.format(shows_as_parent=sql.shows_as_parent)
_PUT = upsert_of(CardRow)


async def facts(tx: Transaction, ids: Set[UUID]) -> list[CardFacts]:
    return list(map(facts_of, await tx.rows(_FACTS, list(ids))))


async def dependents(tx: Transaction, ids: Collection[UUID]) -> list[UUID]:
    """Return the issues that these pull requests may show on.

    Also return the children of those items that have just been mirrored, or have gone.
    """
    return await tx.column(_DEPENDENTS, list(ids))


async def due(change: Change, most: int) -> list[UUID]:
    """Return the cards that time has changed: they have aged, or their cycle has begun or ended."""
    return await change.tx.column(sql.due, change.store.done_for, most)


def put(change: Change, cards: Sequence[Card]) -> None:
    """Postpone the write, so that the next cards can be worked out while it runs."""
    if cards:
        change.postpone(_PUT, cards, items=[card.item_id for card in cards])


async def log(change: Change, cards: Sequence[tuple[Card | None, Card | None]]) -> None:
    """Log each card as it was and as it is, and update the card counts.

    Its parent, its children and each item that is linked with it are logged too, since they show
    that card's key, title and state.
    """
    if not cards:
        return
    counts = CountChanges()
    entries = await change.tx.meanwhile(lambda pair: counts.add(_entry(*pair)), cards)
    await change.tx.rows(
        sql.log, change.revision, change.cause, entries, counts.rows(), LOGGED_COLUMNS
    )
    change.to_log.difference_update(entry["item_id"] for entry in entries)
    change.logged = True


def _entry(before: Card | None, after: Card | None) -> dict[str, Any]:
    card = after or before
    assert card
    return {
        "item_id": card.item_id,
        "kind": card.kind,
        "before": before and _logged(before),
        "after": after and _logged(after),
    }


def _logged(card: Card) -> dict[str, Any]:
    return {name: value for name in LOGGED_COLUMNS if (value := getattr(card, name))}
