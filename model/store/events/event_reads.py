"""Reads events by the page: in commit order to resume from, or the newest first to show."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from model.errors import Refused
from model.events.cursors import Position, cursor_at, position_of
from model.events.event import EventKind
from model.store.board.listings import Page
from model.store.board.selection import Selection, Where
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.store.sync.retention import EVENTS_KEPT_FOR

sql = Statements(__file__)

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


async def in_commit_order(
    tx: Transaction, query: EventQuery, first: int, after: str | None
) -> Page:
    """The last page's cursor is at the end of all events, so that nothing is searched twice."""
    where = await _where(tx, query)
    if after:
        position = position_of(after, by_time=False)
        await _require_valid(tx, position)
        where.add("serial > {}", position.serial)
    rows = await _rows(tx, where, "serial", first)
    if len(rows) <= first:
        return Page(rows, False, await head(tx))
    serial = rows[first - 1]["serial"]
    [batch] = await tx.rows(sql.batch_of, serial)
    return Page(rows[:first], True, cursor_at(Position(serial, batch["stamp"])))


async def newest_first(tx: Transaction, query: EventQuery, first: int, after: str | None) -> Page:
    where = await _where(tx, query)
    if after:
        position = position_of(after, by_time=True)
        where.add("(at, serial) < ({}, {})", position.at, position.serial)
    rows = await _rows(tx, where, "at DESC, serial DESC", first)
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


async def _where(tx: Transaction, query: EventQuery) -> Where:
    # Which index suits depends on how many events and cards each condition leaves.
    await tx.plan_each()
    where = await query.selection.where(tx)
    where.nest("item_id IN (SELECT item_id FROM card WHERE {})")
    for condition, value in (
        ("item_id = ANY({}::uuid[])", query.item_ids),
        ("kind = ANY({}::text[])", query.kinds),
        ("at >= {}", query.since),
        ("at < {}", query.until),
        ("news = {}", query.news),
    ):
        if value is not None:
            where.add(condition, value)
    return where


async def _rows(tx: Transaction, where: Where, order: str, first: int) -> list[Row]:
    statement = sql.page.format(where=where, order=order, limit=first + 1)
    return await tx.rows(statement, *where.arguments)
