"""Hands a job to one runner: reserved first, then granted or not by a live read of its ticket."""

import hashlib
from collections.abc import Collection
from datetime import timedelta
from uuid import UUID

from model.agents import hand_back
from model.agents.agent import AgentPolicy
from model.agents.job import JobPhase, JobStatus
from model.store.agents import jobs
from model.store.agents.job_reads import IN_ORDER, RUNS_TODAY
from model.store.agents.snapshots import Watches, approval_now
from model.store.db.changes import Change, changing
from model.store.db.database import Store
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.tickets.ticket import Ticket
from model.tickets.trigger import GONE, OUT_OF_SCOPE, Action, Verdict, for_job, trigger

sql = Statements(__file__)

_CAUSE = "a runner"
_HISTORY_PAUSE = timedelta(seconds=1)


def digest_of(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


async def attempt_of(tx: Transaction, token: str) -> Row | None:
    """With its job's columns, its ticket's handle, and the database's time."""
    return await tx.row(sql.attempt_of, digest_of(token))


async def note_runner(store: Store, agent: str) -> None:
    async with store.nondurable() as tx:
        await tx.rows(sql.note_runner, agent)


async def outlook(tx: Transaction, agent: str, connections: Collection[UUID]) -> Row:
    """`due_in` is the seconds until a job can be claimed; null if none is queued."""
    [row] = await tx.rows(sql.outlook, agent, list(connections))
    return row


async def reserve(
    store: Store,
    agent: str,
    connections: Collection[UUID],
    runner: str,
    token: str,
    hold: timedelta,
) -> Row | None:
    """The next job's attempt, or the one that this token already has."""
    async with changing(store, _CAUSE) as change:
        if attempt := await attempt_of(change.tx, token):
            return attempt
        reserved = await change.tx.column(
            sql.reserve.format(order=IN_ORDER),
            *(agent, list(connections), runner, digest_of(token), hold),
        )
        await jobs.announce(change, reserved)
        return await attempt_of(change.tx, token) if reserved else None


async def grant(
    store: Store,
    policy: AgentPolicy,
    reserved: Row,
    token: str,
    ticket: Ticket | None,
    read_number: int,
) -> bool:
    """`ticket` was read after `reserved` was. Where it may not run, no attempt has been made."""
    async with changing(store, _CAUSE) as change:
        tx = change.tx
        if ticket:
            await Watches(change, reserved["connection_id"]).observe(policy, [ticket], read_number)
        attempt = await attempt_of(tx, token)
        if not attempt or attempt["ended_at"]:
            return False
        # A late repeat of a claim must not take the job from under a runner that has it.
        if attempt["heard_at"]:
            return ticket is not None
        id, verdict = attempt["job_id"], await _verdict(tx, attempt, ticket, policy)
        if ticket and ticket.history_lags and verdict.action is not Action.STOP:
            await withdraw(change, attempt, "Linear has yet to say who changed it", _HISTORY_PAUSE)
            return False
        if verdict.action is Action.WAIT:
            await jobs.enter(change, JobPhase.WAITING, {id: verdict.why})
        elif not ticket or verdict.action is not Action.RUN:
            await jobs.end(change, JobStatus.CANCELLED, {id: verdict.why})
        else:
            await tx.rows(sql.briefed, id, ticket.status.id, ticket.updated_at, read_number)
            if await tx.value(RUNS_TODAY.format(item="$1"), attempt["item_id"]) < policy.daily_runs:
                await tx.rows(sql.lease, attempt["id"], policy.lease)
                return True
            await _block_for_today(change, attempt, policy)
        await tx.rows(sql.forget, attempt["id"])
        return False


async def put_back(store: Store, token: str, why: str, delay: timedelta) -> None:
    """The ticket could not be read."""
    async with changing(store, _CAUSE) as change:
        attempt = await attempt_of(change.tx, token)
        if attempt and not attempt["ended_at"] and not attempt["heard_at"]:
            await withdraw(change, attempt, why, delay)


async def withdraw(change: Change, attempt: Row, why: str | None, delay: timedelta | None) -> None:
    """Undo a reservation that no runner took up."""
    await change.tx.rows(sql.forget, attempt["id"])
    if attempt["phase"] == JobPhase.STOPPING:
        await jobs.end(change, JobStatus.CANCELLED, {attempt["job_id"]: attempt["detail"]})
    else:
        await jobs.enter(change, JobPhase.QUEUED, {attempt["job_id"]: why}, delay)


async def _verdict(
    tx: Transaction, attempt: Row, ticket: Ticket | None, policy: AgentPolicy
) -> Verdict:
    if attempt["phase"] == JobPhase.STOPPING:
        return Verdict(Action.STOP, attempt["detail"])
    if not ticket or not attempt["enabled"]:
        return OUT_OF_SCOPE if ticket else GONE
    approval, _ = await approval_now(tx, attempt["connection_id"], policy, ticket)
    verdict = trigger(ticket, policy, approval, requeued=attempt["requeued"])
    return for_job(verdict, attempt["agent"])


async def _block_for_today(change: Change, attempt: Row, policy: AgentPolicy) -> None:
    why = f"This ticket has reached its daily limit of runs ({policy.daily_runs} in 24 hours)."
    needed = "Wait until tomorrow, or raise the setting agent_daily_runs."
    notes = hand_back.blocked(attempt["agent"], [why], [needed], policy)
    await jobs.write_back(change, attempt["job_id"], notes)
    await jobs.end(change, JobStatus.BLOCKED, {attempt["job_id"]: why})
