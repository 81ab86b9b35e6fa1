"""Reads what came of agents' tickets, and how long people took over theirs."""

from uuid import UUID

from model.figures.agent_worth import AgentTicket
from model.figures.durations import Durations
from model.figures.subject import Subject
from model.store.agents.spending import IS_UNPRICED
from model.store.board.selection import Selection
from model.store.db.statements import Statements
from model.store.db.transaction import Transaction
from model.store.figures import flow
from model.store.figures.conditions import FigureWhere

sql = Statements(__file__)

_CYCLE_TIME = flow.hours("figures.started_at", "figures.completed_at")


async def tickets(tx: Transaction, subject: Subject, agent: str | None = None) -> list[AgentTicket]:
    """Return the tickets on which an agent first ran in the period."""
    where = FigureWhere(subject).within_period("taken_at")
    if agent:
        where.add("lower(worked.agent) = lower({})", agent)
    statement = sql.tickets.format(hours=_CYCLE_TIME, is_unpriced=IS_UNPRICED, where=where)
    rows = await tx.scan(statement, *where.arguments)
    return [AgentTicket(*row) for row in rows]


async def people_cycle_times(
    tx: Transaction, subject: Subject, *, by_team: bool
) -> dict[UUID | None, Durations]:
    """Unless it is `by_team`, the one result is under the subject's team."""
    where = _by_people(subject)
    bucket = "team" if by_team else f"{where.bind(subject.team)}::uuid"
    return await flow.cycle_times(tx, where, bucket)


def completed_by_people(base: Selection, subject: Subject) -> Selection:
    return _by_people(subject).selection(base)


def _by_people(subject: Subject) -> FigureWhere:
    where = flow.completed(subject)
    where.add(sql.is_by_people)
    return where
