"""Loads what decides an item's new events, together with the facts that decide its card."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import fields, replace
from typing import Any
from uuid import UUID

from model.board.card import Card, CardFacts
from model.events.reading import PastMove, Reading, Recorded
from model.items.item import CheckState, Person, Pull, ReviewState
from model.store.board import cards
from model.store.board.card_facts import time_of
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction

sql = Statements(__file__)

_RECORDED_COLUMNS = [f"recorded_{each.name}" for each in fields(Recorded)]
_LOAD = cards.facts_statement(
    sql.columns + "".join(f"recorded.{x.name} AS recorded_{x.name}, " for x in fields(Recorded)),
    sql.joins,
)


async def load(tx: Transaction, ids: Set[UUID]) -> list[Row]:
    """Return a row for each item, from which `facts_of` and `reading_of` both read."""
    return await tx.rows(_LOAD, list(ids))


async def past_moves(tx: Transaction, ids: Sequence[UUID]) -> dict[UUID, list[PastMove]]:
    found = defaultdict(list)
    for item_id, *move in await tx.rows(sql.past_moves, ids):
        found[item_id].append(PastMove(*move))
    return found


def reading_of(item: CardFacts, card: Card, row: Row) -> Reading:
    return Reading(
        item=item,
        card=card,
        assignees=_people(row["people"]),
        pull=_pull(item.seen.pull, row["pull"]) if item.seen.pull else None,
        query_version=row["selection"],
        read_number=row["read_number"],
        must_purge=row["must_purge"],
        watched_since=row["watched_since"],
        in_cold_start=row["in_cold_start"],
        recorded=_recorded(row) if row["recorded_item_id"] else None,
    )


def _people(stored: Iterable[dict[str, Any]]) -> tuple[Person, ...]:
    """Leave out their addresses, which no event needs."""
    return tuple([Person(each["name"], each["identity"]) for each in stored])


def _pull(pull: Pull, stored: dict[str, Any]) -> Pull:
    """Convert the fields that a card's facts leave as they are stored."""
    return replace(
        pull,
        requested_reviewers=_people(stored.get("requested_reviewers") or ()),
        review_requested_at=time_of(stored.get("review_requested_at")),
        first_review_requested_at=time_of(stored.get("first_review_requested_at")),
        first_reviewed_at=time_of(stored.get("first_reviewed_at")),
    )


def _recorded(row: Row) -> Recorded:
    recorded = Recorded(*map(row.__getitem__, _RECORDED_COLUMNS))
    recorded.assignees = _people(row["recorded_assignees"])
    recorded.reviewers = tuple(recorded.reviewers)
    recorded.checks = CheckState(recorded.checks) if recorded.checks else None
    recorded.review = ReviewState(recorded.review) if recorded.review else None
    return recorded
