"""Loads what the rules about finished jobs need to know."""

from collections.abc import Collection
from uuid import UUID

from model.agents.job import AttemptOutcome, JobStatus
from model.agents.job_result import HandBack
from model.agents.requeue import RequeueFacts
from model.agents.waiting import BlockedTicket
from model.store.agents.job_reads import RUNS_TODAY
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.tickets.edits import Move

sql = Statements(__file__)


async def hand_backs(tx: Transaction, job_ids: Collection[UUID]) -> dict[UUID, HandBack]:
    """Return how each job ended, for those whose status is DONE."""
    return {
        row["id"]: HandBack(
            team=row["team"],
            outcome=AttemptOutcome(row["outcome"]),
            has_summary=row["has_summary"],
            move=Move(**row["move"]) if row["move"] else None,
            completed_in=row["completed_in"],
        )
        for row in await tx.rows(sql.hand_backs, list(job_ids))
    }


async def blocked_tickets(tx: Transaction) -> dict[UUID, BlockedTicket]:
    return {
        id: BlockedTicket(team=team, status=status, state_id=state_id, left_in=left_in)
        for id, team, status, state_id, left_in in await tx.rows(sql.blocked_tickets)
    }


async def for_requeue(tx: Transaction, job_ids: Collection[UUID]) -> dict[UUID, RequeueFacts]:
    statement = sql.for_requeue.format(runs_today=RUNS_TODAY.format(item="item.id"))
    return {row["id"]: _requeue_facts(row) for row in await tx.rows(statement, list(job_ids))}


def _requeue_facts(row: Row) -> RequeueFacts:
    return RequeueFacts(
        agent=row["agent"],
        status=JobStatus(row["status"]),
        key=row["key"],
        present=row["present"],
        closed=row["closed"],
        in_scope=row["in_scope"],
        has_open_job=row["has_open_job"],
        runs_today=row["runs_today"],
        spent_usd=row["spent_usd"],
        holder=row["holder"],
        refusal=row["requeue_refusal"],
    )
