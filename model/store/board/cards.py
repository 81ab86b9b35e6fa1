"""Loads what decides each card, stores cards, and writes them to the change log."""

from collections.abc import Collection, Sequence
from dataclasses import fields
from typing import Any
from uuid import UUID

from model.board.card import Card, CardFacts, Observation, ScopeState
from model.board.facets import LOGGED_COLUMNS
from model.items.item import (
    CheckState,
    MergeBlocker,
    Presence,
    Pull,
    PullRequestState,
    ReviewState,
    Stage,
    Status,
)
from model.items.keys import Provider
from model.store.board.kept_counts import CountChanges
from model.store.db.changes import Change
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.store.db.upsert import upsert_of
from model.tables.board import CardRow

sql = Statements(__file__)

_PUT = upsert_of(CardRow)
_CARD_COLUMNS = [each.name for each in fields(Card)]


async def facts(tx: Transaction, ids: Collection[UUID]) -> list[CardFacts]:
    return list(map(_facts, await tx.rows(sql.facts, list(ids))))


async def worked_on(tx: Transaction, ids: Collection[UUID]) -> list[UUID]:
    """Return the issues that these items, where they are pull requests, may show on."""
    return await tx.column(sql.worked_on, list(ids))


async def aged(change: Change, most: int) -> list[UUID]:
    return await change.tx.column(sql.aged, change.store.done_for, most)


def put(change: Change, cards: Sequence[Card]) -> None:
    """Postpone the write, so that the next cards can be worked out while it runs."""
    if cards:
        change.postpone(_PUT, cards, items=[card.item_id for card in cards])


async def log(change: Change, cards: Sequence[tuple[Card | None, Card | None]]) -> None:
    """Log each card as it was and as it is, and update the card counts.

    Each item that is linked with one is logged too, since it shows that card's key, title and
    state.
    """
    if not cards:
        return
    counts = CountChanges()
    entries = await change.tx.meanwhile(lambda pair: counts.add(_entry(*pair)), cards)
    ids = [entry["item_id"] for entry in entries]
    await change.tx.rows(
        sql.log, change.revision, change.cause, entries, counts.rows(), ids, LOGGED_COLUMNS
    )
    change.to_log.difference_update(ids)
    change.logged = True


def _entry(before: Card | None, after: Card | None) -> dict[str, Any]:
    card = after or before
    assert card
    return {
        "item_id": card.item_id,
        "kind": card.kind,
        "before": before and {name: getattr(before, name) for name in LOGGED_COLUMNS},
        "after": after and {name: getattr(after, name) for name in LOGGED_COLUMNS},
    }


def _facts(row: Row) -> CardFacts:
    seen = Observation(
        provider=Provider(row["item_provider"]),
        repo=row["item_repo"],
        stage=Stage(row["stage"]),
        status=Status(**row["status"]) if row["status"] else None,
        labels=tuple(row["item_labels"]),
        assigned=bool(row["people"]),
        closing_drafts=tuple(row["closing_drafts"] or ()),
        closed_at=row["closed_at"],
        presence=Presence(row["presence"]),
        scope_state=ScopeState(row["scope_state"]),
        pull=_pull(row["pull"]) if row["pull"] else None,
    )
    return CardFacts(
        id=row["id"],
        key=row["key"],
        seen=seen,
        priority=row["priority"],
        updated_at=row["item_updated_at"],
        assignees=[text for person in row["people"] for text in person.values() if text],
        claimed_agent=row["claimed_agent"],
        job_agent=row["latest_job_agent"],
        team=row["attributed_team"],
        stored=Card(*map(row.__getitem__, _CARD_COLUMNS)) if row["state"] else None,
    )


def _pull(stored: dict[str, Any]) -> Pull:
    """Convert only what decides the lane, so that no other odd value can stop a card."""
    blocker = stored.get("merge_blocker")
    states: dict[str, Any] = {
        "state": PullRequestState(stored["state"]),
        "checks": CheckState(stored["checks"]),
        "review": ReviewState(stored["review"]),
        "merge_blocker": MergeBlocker(blocker) if blocker else None,
    }
    return Pull(**(stored | states))
