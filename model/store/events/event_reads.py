"""Reads events by the page: in commit order to resume from, or the newest first to show."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from model.errors import Refused
from model.events.cursors import Position, cursor_at, position_of
from model.events.event import EventKind
from model.store.board.selection import Selection
from model.store.board.where import Where
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.store.sync.retention import EVENTS_KEPT_FOR

sql = Statements(__file__)

# This is a condition and its values, as `Where.add` takes them.
_Condition = tuple[Any, ...]

_FEW = 5000
_START_AGAIN = "start again without `after`"


@dataclass(frozen=True, slots=True, kw_only=True)
class EventQuery:
    """`selection` is of the items' cards as they are now. What is None filters nothing."""

    selection: Selection
    item_ids: Sequence[UUID] | None = None
    kinds: Sequence[EventKind] | None = None
    since: datetime | None = None
    until: datetime | None = None
    news: bool | None = None


@dataclass(frozen=True, slots=True)
class Page:
    rows: list[Row]
    more: bool
    cursor: str | None


async def in_commit_order(
    tx: Transaction, query: EventQuery, first: int, after: str | None
) -> Page:
    """The last page's cursor is at the end of all events, so that nothing is searched twice."""
    beyond = None
    if after:
        position = position_of(after, by_time=False)
        await _require_valid(tx, position)
        beyond = ("serial > {}", position.serial)
    rows = await _rows(tx, query, "serial", first, beyond)
    if len(rows) <= first:
        return Page(rows, False, await head(tx))
    serial = rows[first - 1]["serial"]
    [batch] = await tx.rows(sql.batch_of, serial)
    return Page(rows[:first], True, cursor_at(Position(serial, batch["stamp"])))


async def newest_first(tx: Transaction, query: EventQuery, first: int, after: str | None) -> Page:
    beyond = None
    if after:
        position = position_of(after, by_time=True)
        beyond = ("(at, serial) < ({}, {})", position.at, position.serial)
    rows = await _rows(tx, query, "at DESC, serial DESC", first, beyond)
    shown = rows[:first]
    cursor = cursor_at(Position(shown[-1]["serial"], at=shown[-1]["at"])) if shown else after
    return Page(shown, len(rows) > first, cursor)


async def head(tx: Transaction) -> str:
    """Return the cursor after which there is no event yet."""
    batch = await tx.row(sql.head)
    return cursor_at(Position(*batch) if batch else Position(0))


async def watched_since(tx: Transaction) -> datetime | None:
    since: datetime | None = await tx.value(sql.watched_since)
    return since


async def _require_valid(tx: Transaction, position: Position) -> None:
    batch = await tx.row(sql.batch_of, position.serial)
    if batch and batch["pruned"] and position.serial < batch["last_serial"]:
        raise Refused(
            f"events after that cursor have been pruned, since they are kept for"
            f" {EVENTS_KEPT_FOR.days} days; {_START_AGAIN}"
        )
    if position.serial and (not batch or batch["stamp"] != position.stamp):
        raise Refused(
            "that cursor is not of this history, as after the database has been restored from a"
            f" backup; {_START_AGAIN}"
        )


async def _rows(
    tx: Transaction, query: EventQuery, order: str, first: int, after: _Condition | None
) -> list[Row]:
    """Return one more than `first`, if there are so many.

    The planner cannot tell how many cards a filter leaves, nor where their events lie. So the next
    few events are tried one by one, which fills most pages, and only then are all of them searched.
    """
    await tx.plan_each()
    extent = [
        *([after] if after else []),
        ("item_id = ANY({}::uuid[])", query.item_ids),
        ("at >= {}", query.since),
        ("at < {}", query.until),
    ]
    where = await query.selection.where(tx)
    cards, within = where.take(), _taken(where, extent)
    wanted = _taken(where, [("kind = ANY({}::text[])", query.kinds), ("news = {}", query.news)])
    parts = {"within": within, "wanted": wanted, "cards": cards, "order": order, "few": _FEW}
    parts |= {"columns": sql.columns, "limit": first + 1}

    rows = await tx.rows(sql.among_next.format(**parts), *where.arguments)
    if len(rows) > first or not await _are_many(tx, extent):
        return rows
    return await tx.rows(sql.among_all.format(**parts), *where.arguments)


async def _are_many(tx: Transaction, extent: Sequence[_Condition]) -> bool:
    within = _taken(where := Where(), extent)
    return bool(await tx.rows(sql.beyond_few.format(within=within, few=_FEW), *where.arguments))


def _taken(where: Where, conditions: Sequence[_Condition]) -> str:
    for condition, *values in conditions:
        if None not in values:
            where.add(condition, *values)
    return where.take()
