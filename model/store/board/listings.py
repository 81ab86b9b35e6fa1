"""Reads items with their cards: by id, by the page, and as counts."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from uuid import UUID

from model.board.cursors import cursor_at, position_of
from model.items.keys import Kind
from model.store.board import facet_counts
from model.store.board.selection import Selection
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.store.items.columns import COLUMNS, ISSUE_COLUMNS

sql = Statements(__file__)


_IN_LANE = ("card.weight", "card.sort_at", "card.item_id")
_BY_UPDATE = ("card.updated_at", "card.item_id")


@dataclass(frozen=True, slots=True)
class Listing:
    """A listing is in a lane's order if `in_lane`, and otherwise has the newest update first."""

    selection: Selection
    states: Sequence[str]
    in_lane: bool = False


@dataclass(frozen=True, slots=True)
class Page:
    rows: list[Row]
    more: bool
    cursor: str | None


async def by_id(tx: Transaction, ids: Collection[UUID]) -> dict[UUID, Row]:
    rows = await tx.rows(sql.by_id.format(columns=COLUMNS), list(ids)) if ids else []
    return {row["id"]: row for row in rows}


async def among(tx: Transaction, selection: Selection, ids: Collection[UUID]) -> set[UUID]:
    """Return those of these items that the selection holds."""
    where = await selection.where(tx)
    where.add("card.item_id = ANY({}::uuid[])", list(ids))
    return set(await tx.column(sql.among.format(where=where), *where.arguments))


async def ids_in(tx: Transaction, listing: Listing) -> list[UUID]:
    where = await listing.selection.where(tx, listing.states)
    return await tx.column(sql.among.format(where=where), *where.arguments)


async def ids_by_update(tx: Transaction, listing: Listing) -> list[UUID]:
    where = await listing.selection.where(tx, listing.states)
    return await tx.column(sql.by_update.format(where=where), *where.arguments)


async def page(tx: Transaction, listing: Listing, first: int, after: str | None) -> Page:
    order = _IN_LANE if listing.in_lane else _BY_UPDATE
    if not listing.in_lane:
        # Which index suits depends on how many cards the states hold.
        await tx.plan_each()
    where = await listing.selection.where(tx, listing.states)
    if after:
        places = ", ".join(["{}"] * len(order))
        where.add(f"({', '.join(order)}) < ({places})", *position_of(after)[-len(order) :])
    statement = sql.page.format(
        columns=ISSUE_COLUMNS if listing.selection.kind is Kind.ISSUE else COLUMNS,
        where=where,
        # If the planner could see the limit, it would scan the lane instead of the index.
        fence="OFFSET 0" if where.is_narrow else "",
        order=", ".join(f"{column} DESC" for column in order),
        limit=first + 1,
    )
    rows = await tx.rows(statement, *where.arguments)
    shown = rows[:first]
    return Page(shown, len(rows) > first, _cursor(shown[-1], listing) if shown else None)


async def counts(tx: Transaction, selection: Selection) -> dict[str, int]:
    """Count the selection's cards by state."""
    if facet := selection.only_facet:
        return (await facet_counts.matching(tx, selection.kind, *facet)).counts
    where = await selection.where(tx)
    statement = sql.stored_counts if selection.is_counted else sql.live_counts
    rows = await tx.rows(statement.format(where=where), *where.arguments)
    return {row[0]: row[1] for row in rows}


def _cursor(row: Row, listing: Listing) -> str:
    place = row["sort_key"] if listing.in_lane else f"0 {row['updated_at'].isoformat()} {row['id']}"
    return cursor_at(place)
