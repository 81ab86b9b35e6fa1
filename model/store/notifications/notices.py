"""Finds what rules may have to tell: events, awaited reviews and the health of scopes."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any
from uuid import UUID

from model.events.cursors import position_of
from model.events.event import EventKind
from model.items.keys import Provider
from model.notifications.alerts import AwaitedReview, ScopeHealth
from model.notifications.message import MOST_OF_A_KIND, Notice
from model.store.board import listings
from model.store.board.selection import Selection
from model.store.db.statements import Statements
from model.store.db.transaction import Transaction
from model.sync.scope import MISSES_UNTIL_MISSING

sql = Statements(__file__)

# These are the first notices of each kind, and how many there are of each in all.
Found = tuple[list[Notice], dict[str, int]]

_NEWS = "news AND serial > {} AND serial <= {} AND kind = ANY({}::text[])"
_IS_COMPLETED = "completed AND (SELECT stage = 'COMPLETED' FROM item WHERE id = event.item_id)"
_DIGESTED = [EventKind.OPENED, EventKind.CLOSED, EventKind.MERGED]


async def kinds_of_news(tx: Transaction, after: Collection[str], until: str) -> set[str]:
    """Return the kinds of all news after the earliest of these cursors."""
    return set(await tx.column(sql.kinds_of_news, min(map(_serial, after)), _serial(until)))


async def news(
    tx: Transaction, selection: Selection, kinds: Sequence[EventKind], after: str, until: str
) -> Found:
    """An event that takes an item out of the selection counts, like a review for its reviewer."""
    values = _serial(after), _serial(until), kinds
    logged = (
        await tx.rows(sql.cards_before, *values) if selection.wanted or selection.without else []
    )
    was_held = {serial: id for serial, id, before in logged if selection.admits(before)}
    if was_held and selection.search:
        search = replace(selection, wanted=(), without=frozenset())
        found = await listings.among(tx, search, was_held.values())
        was_held = {serial: id for serial, id in was_held.items() if id in found}
    return await _events(tx, selection, "serial", _NEWS, *values, also=list(was_held))


async def work_done(tx: Transaction, selection: Selection, after: str, until: str) -> Found:
    """Find the items that were opened, completed or merged, each once, unless since reopened."""
    condition = f"{_NEWS} AND (kind <> 'CLOSED' OR {_IS_COMPLETED})"
    values = _serial(after), _serial(until), _DIGESTED
    return await _events(tx, selection, "item_id, kind", condition, *values)


async def last_blocks(tx: Transaction, selection: Selection, item_ids: Sequence[UUID]) -> Found:
    condition = "kind = 'AGENT_BLOCKED' AND item_id = ANY({}::uuid[])"
    return await _events(tx, selection, "item_id", condition, item_ids)


async def awaited_reviews(tx: Transaction) -> list[AwaitedReview]:
    """Return the longest wait first."""
    return [AwaitedReview(*row) for row in await tx.rows(sql.awaited_reviews.format(among="true"))]


async def still_awaited(tx: Transaction, item_ids: Sequence[UUID]) -> set[UUID]:
    statement = sql.awaited_reviews.format(among="item.id = ANY($1::uuid[])")
    return set(await tx.column(statement, item_ids))


async def scope_health(tx: Transaction) -> list[ScopeHealth]:
    return [
        ScopeHealth(str(id), Provider(provider), *rest)
        for id, provider, *rest in await tx.rows(sql.scope_health, MISSES_UNTIL_MISSING)
    ]


async def _events(
    tx: Transaction,
    selection: Selection,
    distinct: str,
    condition: str,
    *values: Any,
    also: Sequence[int] = (),
) -> Found:
    """The events whose serials are `also` given need not be of the selection's items."""
    await tx.plan_each()
    where = await selection.where(tx)
    cards = where.take()
    where.add(condition, *values)
    statement = sql.events.format(
        distinct=distinct, events=where, cards=cards, also=where.bind(also), most=MOST_OF_A_KIND
    )
    rows = await tx.rows(statement, *where.arguments)
    notices = [Notice(EventKind(x["kind"]), x["at"], x["item_id"], x["serial"]) for x in rows]
    return notices, {row["kind"]: row["count"] for row in rows}


def _serial(cursor: str) -> int:
    return position_of(cursor, by_time=False).serial
