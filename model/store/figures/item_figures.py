"""Loads what decides each item's figures, and stores and reads those figures."""

from collections.abc import Collection, Sequence, Set
from dataclasses import fields
from uuid import UUID

from model.figures.facts import FigureFacts, ItemFigures
from model.figures.themes import Traits
from model.store.board.card_facts import time_of
from model.store.db.changes import Change
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.store.db.upsert import upsert_of
from model.tables.figures import ItemFiguresRow

sql = Statements(__file__)

_COLUMNS = [each.name for each in fields(ItemFigures)]
_FACTS = sql.facts.format(
    pulls=sql.pulls,
    closes=sql.closes,
    stored=", ".join(f"stored.{name} AS stored_{name}" for name in _COLUMNS),
)
_PUT = upsert_of(ItemFiguresRow)


async def facts(tx: Transaction, ids: Set[UUID]) -> list[FigureFacts]:
    return await tx.meanwhile(_facts_of, await tx.rows(_FACTS, list(ids)))


async def children(tx: Transaction, ids: Collection[UUID]) -> list[UUID]:
    return await tx.column(sql.children, list(ids)) if ids else []


async def put(change: Change, figures: Sequence[ItemFigures]) -> None:
    if figures:
        await change.tx.rows(_PUT, figures)
        change.logged = True


async def of_items(tx: Transaction, ids: Collection[UUID]) -> dict[UUID, Row]:
    return {row["item_id"]: row for row in await tx.rows(sql.of_items, list(ids))}


async def is_whole(tx: Transaction) -> bool:
    """After an upgrade, items have no figures until the pass at start-up reaches them."""
    return bool(await tx.value(sql.is_whole))


def _facts_of(row: Row) -> FigureFacts:
    pull = row["pull"] or {}
    return FigureFacts(
        id=row["id"],
        kind=row["kind"],
        key=row["key"],
        traits=Traits(row["title"], row["labels"], row["type"], row["project_name"], row["repo"]),
        stage=row["stage"],
        is_gone=row["is_gone"],
        archived_at=row["archived_at"],
        team=row["team"],
        parent=row["parent"],
        has_children=row["has_children"],
        created_at=row["created_at"],
        updated_at=row["updated_at"],
        started_at=row["started_at"],
        closed_at=row["closed_at"],
        repository=row["repository"],
        project=row["project"],
        events=sorted(zip(row["event_times"] or (), row["event_kinds"] or (), strict=True)),
        closing=set(row["closing_pulls"] or row["closed_issues"] or ()),
        linked=row["linked"] or (),
        lane=row["lane"],
        first_worked_at=row["first_worked_at"],
        first_pull_opened_at=row["first_pull_opened_at"],
        is_draft=pull.get("draft", False),
        changed_lines=(pull.get("additions") or 0) + (pull.get("deletions") or 0),
        first_review_requested_at=time_of(pull.get("first_review_requested_at")),
        first_reviewed_at=time_of(pull.get("first_reviewed_at")),
        has_verdict=pull.get("review") in ("APPROVED", "CHANGES_REQUESTED"),
        agent=row["agent"],
        body=row["body"],
        stored=ItemFigures(*row[-len(_COLUMNS) :]) if row["stored_item_id"] else None,
    )
