"""Loads what decides an item's new events, beyond the facts that decide its card."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from typing import Any
from uuid import UUID

from model.board.card import Card, CardFacts
from model.events.reading import PastMove, Reading, Recorded
from model.items.item import CheckState, Person, Pull, ReviewState
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction

sql = Statements(__file__)

_RECORDED_COLUMNS = [each.name for each in fields(Recorded)]


async def load(tx: Transaction, resolved: Sequence[tuple[CardFacts, Card]]) -> list[Reading]:
    rows = {row["id"]: row for row in await tx.rows(sql.load, [item.id for item, _ in resolved])}
    return [_reading(item, card, rows[item.id]) for item, card in resolved]


async def past_moves(tx: Transaction, ids: Sequence[UUID]) -> dict[UUID, list[PastMove]]:
    found = defaultdict(list)
    for item_id, *move in await tx.rows(sql.past_moves, ids):
        found[item_id].append(PastMove(*move))
    return found


def _reading(item: CardFacts, card: Card, row: Row) -> Reading:
    return Reading(
        item=item,
        card=card,
        assignees=_people(row["item_assignees"]),
        pull=_pull(item.seen.pull, row) if item.seen.pull else None,
        query_version=row["selection"],
        read_number=row["read_number"],
        must_purge=row["must_purge"],
        watched_since=row["watched_since"],
        in_cold_start=row["in_cold_start"],
        recorded=_recorded(row) if row["item_id"] else None,
    )


def _people(stored: Iterable[dict[str, Any]]) -> tuple[Person, ...]:
    """Leave out their addresses, which no event needs."""
    return tuple([Person(each["name"], each["identity"]) for each in stored])


def _pull(pull: Pull, row: Row) -> Pull:
    """Convert the fields that a card's facts leave as they are stored."""
    return replace(
        pull,
        requested_reviewers=_people(row["requested_reviewers"] or ()),
        review_requested_at=row["review_requested_at"],
        first_review_requested_at=row["first_review_requested_at"],
        first_reviewed_at=row["item_first_reviewed_at"],
    )


def _recorded(row: Row) -> Recorded:
    recorded = Recorded(*map(row.__getitem__, _RECORDED_COLUMNS))
    recorded.assignees, recorded.reviewers = _people(row["assignees"]), tuple(row["reviewers"])
    recorded.checks = CheckState(row["checks"]) if row["checks"] else None
    recorded.review = ReviewState(row["review"]) if row["review"] else None
    return recorded
