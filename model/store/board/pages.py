"""Finds which items are on the pages of listings."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from model.board.cursors import cursor_at
from model.store.board import listings
from model.store.board.listings import Listing
from model.store.board.selection import Selection
from model.store.board.where import Where
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction

sql = Statements(__file__)

USUAL_SIZE = 50
_IN_LANE = ("weight", "sort_at", "item_id")
_BY_UPDATE = ("updated_at", "item_id")


@dataclass(frozen=True, slots=True)
class PageRequest:
    listing: Listing
    first: int
    after: tuple[int, datetime, UUID] | None = None


@dataclass(frozen=True, slots=True)
class Page:
    ids: Sequence[UUID]
    more: bool
    cursor: str | None


async def counts_of_lanes(tx: Transaction, selection: Selection) -> dict[str, int]:
    """Count by state. Where that visits every card, find each lane's first page on the way."""
    if selection.is_counted or selection.only_facet:
        return await listings.counts(tx, selection)
    where = await selection.where(tx)
    if where.is_broad:
        return await listings.counts(tx, selection)
    statement = sql.first_pages.format(where=where, first=USUAL_SIZE)
    lanes = {row["state"]: row for row in await tx.rows(statement, *where.arguments)}
    tx.cache[counts_of_lanes, selection] = lanes
    return {state: row["count"] for state, row in lanes.items()}


async def read(tx: Transaction, requests: Sequence[PageRequest]) -> list[Page]:
    """Read pages of one selection, in one statement at most."""
    found: dict[int, Row | None] = {}
    where, parts = Where(stops_early=True), []
    for place, request in enumerate(requests):
        lanes = _first_pages(tx, request)
        if lanes is None:
            await _select(tx, where, request)
        elif (lane := lanes.get(request.listing.states[0])) and request.first < USUAL_SIZE:
            where.add("card.item_id = ANY({}::uuid[])", lane["ids"][: request.first + 1])
        else:
            found[place] = lane
            continue
        parts.append(_statement(where, place, request))
    if parts:
        rows = await tx.rows(" UNION ALL ".join(parts), *where.arguments)
        found |= {row["place"]: row for row in rows}
    return [_page(found[place], each.first) for place, each in enumerate(requests)]


def _first_pages(tx: Transaction, request: PageRequest) -> dict[str, Row] | None:
    """Return what counting has found in each lane that has cards, if the page is among that."""
    if not request.listing.in_lane or request.after or request.first > USUAL_SIZE:
        return None
    return tx.cache.get((counts_of_lanes, request.listing.selection))


async def _select(tx: Transaction, where: Where, request: PageRequest) -> None:
    listing = request.listing
    order = _IN_LANE if listing.in_lane else _BY_UPDATE
    if not listing.in_lane:
        # Which index suits depends on how many cards the states hold.
        await tx.plan_each()
    await listing.selection.where(tx, listing.states, where)
    if request.after:
        places = ", ".join(["{}"] * len(order))
        where.add(f"({', '.join(order)}) < ({places})", *request.after[-len(order) :])


def _statement(where: Where, place: int, request: PageRequest) -> str:
    in_lane = request.listing.in_lane
    return sql.page.format(
        place=place,
        position="weight, sort_at AS at" if in_lane else "0 AS weight, updated_at AS at",
        # If the planner could see the limit, it would scan the lane instead of the index.
        fence="OFFSET 0" if where.is_narrow else "",
        where=where.take(),
        first=request.first,
    )


def _page(found: Row | None, first: int) -> Page:
    if not found or not (ids := found["ids"]):
        return Page((), False, None)
    shown, at = ids[:first], found["last_at"].isoformat(timespec="microseconds")
    return Page(shown, len(ids) > first, cursor_at(f"{found['last_weight']} {at} {shown[-1]}"))
