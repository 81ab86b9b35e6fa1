"""Computes figures about teams, and selects the items behind them."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from model.store.board.selection import Selection
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.teams.team import AttributionSource

sql = Statements(__file__)


@dataclass(frozen=True, slots=True)
class Period:
    since: datetime
    until: datetime


async def coverage(tx: Transaction, selection: Selection) -> list[Row]:
    """Count the items by provider, repository, kind and source."""
    where = await covered(selection).where(tx)
    return await tx.rows(sql.coverage.format(where=where), *where.arguments)


def covered(selection: Selection, source: AttributionSource | None = None) -> Selection:
    counted = selection.narrowed(sql.is_counted)
    return counted.narrowed(sql.has_source, source) if source else counted


async def exchange(tx: Transaction, period: Period) -> list[Row]:
    statement = sql.exchange.format(exchanged=_exchanged().format("$1", "$2"))
    return await tx.rows(statement, period.since, period.until)


def exchanged(giver: UUID, taker: UUID, period: Period) -> Selection:
    condition = sql.is_exchanged.replace("{exchanged}", _exchanged())
    return Selection(None).narrowed(condition, period.since, period.until, giver, taker)


async def flow(tx: Transaction, period: Period) -> list[Row]:
    completed = sql.is_completed.format("$1", "$2")
    return await tx.rows(sql.flow.format(completed=completed), period.since, period.until)


def completed(team: UUID, period: Period) -> Selection:
    condition = f"card.item_id IN (SELECT id FROM item WHERE {sql.is_completed})"
    of_team = Selection(None, (("team", frozenset({str(team)})),))
    return of_team.narrowed(condition, period.since, period.until)


def _exchanged() -> str:
    return sql.exchanged.replace("{is_counted}", sql.is_counted)
