"""Computes figures about teams, and selects the items behind them."""

from uuid import UUID

from model.figures.exchange import Exchange, exchanges
from model.figures.periods import Period
from model.figures.subject import Subject
from model.store.board.selection import Selection
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.store.figures.conditions import FigureWhere
from model.teams.team import AttributionSource

sql = Statements(__file__)

_IS_ACTIVE = sql.is_active.format("$1", "$2")


async def coverage(tx: Transaction, selection: Selection) -> list[Row]:
    """Count the items by provider, repository, kind and source."""
    where = await covered(selection).where(tx)
    return await tx.scan(sql.coverage.format(where=where), *where.arguments)


def covered(selection: Selection, source: AttributionSource | None = None) -> Selection:
    counted = selection.narrowed(sql.is_counted)
    return counted.narrowed(sql.has_source, source) if source else counted


async def exchange(tx: Transaction, period: Period) -> list[Exchange]:
    statement = sql.exchange_groups.format(is_active=_IS_ACTIVE)
    return exchanges(list(map(tuple, await tx.scan(statement, period.since, period.until))))


async def exchanged(tx: Transaction, giver: UUID, taker: UUID, period: Period) -> Selection:
    statement = sql.places.format(is_active=_IS_ACTIVE)
    [(repositories, projects)] = await tx.scan(statement, period.since, period.until, taker)
    where = FigureWhere(Subject(period, giver))
    where.add(sql.is_active, period.since, period.until)
    where.add(sql.meets, repositories, projects, taker)
    # A team with no active item is nowhere, and cannot be linked to.
    if giver == taker or repositories is None:
        where.add("false")
    return where.selection(Selection(None))


async def teams_by_name(tx: Transaction) -> list[UUID]:
    return await tx.column(sql.teams)
