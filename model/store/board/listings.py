"""Reads items with their cards: by id, by their selection, and as counts."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from uuid import UUID

from model.items.keys import Kind
from model.store.board import facet_counts
from model.store.board.selection import Selection
from model.store.board.where import Where
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.store.items.columns import COLUMNS, ISSUE_COLUMNS

sql = Statements(__file__)

_BY_ID = sql.by_id.format(columns=COLUMNS)
_ISSUES_BY_ID = sql.by_id.format(columns=ISSUE_COLUMNS)


@dataclass(frozen=True, slots=True)
class Listing:
    """A listing is in a lane's order if `in_lane`, and otherwise has the newest update first."""

    selection: Selection
    states: Sequence[str]
    in_lane: bool = False


async def by_id(
    tx: Transaction, ids: Collection[UUID], kind: Kind | None = None
) -> dict[UUID, Row]:
    """A `kind` that all of them are known to have saves reading the other kind's columns."""
    statement = _ISSUES_BY_ID if kind is Kind.ISSUE else _BY_ID
    rows = await tx.rows(statement, list(ids)) if ids else []
    return {row["id"]: row for row in rows}


async def among(tx: Transaction, selection: Selection, ids: Collection[UUID]) -> set[UUID]:
    """Return those of these items that the selection holds."""
    where = await selection.where(tx, where=Where(stops_early=True))
    where.add("card.item_id = ANY({}::uuid[])", list(ids))
    return set(await tx.column(sql.among.format(where=where), *where.arguments))


async def ids_in(tx: Transaction, listing: Listing) -> list[UUID]:
    where = await listing.selection.where(tx, listing.states)
    return await tx.column(sql.among.format(where=where), *where.arguments)


async def ids_by_update(tx: Transaction, listing: Listing) -> list[UUID]:
    where = await listing.selection.where(tx, listing.states)
    return await tx.column(sql.by_update.format(where=where), *where.arguments)


async def counts(tx: Transaction, selection: Selection) -> dict[str, int]:
    """Count the selection's cards by state."""
    if facet := selection.only_facet:
        return (await facet_counts.matching(tx, selection.kind, *facet)).counts
    where = await selection.where(tx, where=Where(takes_join=True))
    statement = sql.stored_counts if selection.is_counted else sql.live_counts
    rows = await tx.rows(statement.format(join=where.join, where=where), *where.arguments)
    return {row[0]: row[1] for row in rows}
