"""Adds up what runs have cost. A run counts for the 24 hours after its claim."""

from collections.abc import Sequence
from uuid import UUID

from model.agents.budgets import Spending
from model.agents.job import Attempt
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction

sql = Statements(__file__)

IS_UNPRICED = sql.is_unpriced
_SUMS = sql.sums.format(is_unpriced=IS_UNPRICED)


async def of(tx: Transaction, attempt: Attempt) -> Spending:
    [ticket] = await of_tickets(tx, [attempt.job_id])
    return Spending(ticket["spent_usd"], await of_day(tx, attempt.agent))


async def of_day(tx: Transaction, agent: str) -> float:
    [row] = await days(tx, [agent])
    return float(row["spent_usd"])


async def days(tx: Transaction, agents: Sequence[str]) -> list[Row]:
    """Give each agent's `spent_usd`, and how many runs have a known and an unknown cost."""
    return await tx.rows(sql.days.format(sums=_SUMS), agents)


async def of_tickets(tx: Transaction, job_ids: Sequence[UUID]) -> list[Row]:
    """Give the same for each job's ticket."""
    return await tx.rows(sql.tickets.format(sums=_SUMS), job_ids)
