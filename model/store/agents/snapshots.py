"""Detection: holds each read of a ticket against the last, and queues or stops its job."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, fields, replace
from datetime import datetime
from typing import Any
from uuid import UUID

from model.agents.agent import Agent, AgentPolicy
from model.agents.job import Dispatched, JobPhase, JobStatus
from model.items.item import Presence
from model.items.keys import ScopeName
from model.store.agents import jobs
from model.store.db.changes import Change
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.store.items.lookup import handle_of
from model.store.sync import queue
from model.sync.run import Feed
from model.tickets.approval import approval_of
from model.tickets.authority import Approval
from model.tickets.snapshot import Circumstances, TicketSnapshot, is_stale, look
from model.tickets.ticket import Move, Ticket
from model.tickets.trigger import GONE, OUT_OF_SCOPE, UNASSIGNED, Action, Verdict, for_job, trigger

sql = Statements(__file__)


async def approval_now(
    tx: Transaction, connection_id: UUID, policy: AgentPolicy, ticket: Ticket
) -> tuple[Approval, Collection[str]]:
    """By this read, without storing it. Also the ids of Laneway's own comments on the ticket."""
    remarks = [remark.id for remark in ticket.comments]
    if not (row := await tx.row(sql.load, connection_id, [ticket.id], [], remarks)):
        return Approval(), ()
    known = _circumstances(row, policy.agent_among(ticket.holders))
    return approval_of(_watch(row), ticket, policy, known), known.own_comments


class Watches:
    """One connection's, within one change."""

    def __init__(self, change: Change, connection_id: UUID) -> None:
        self._change = change
        self._tx = change.tx
        self._id = connection_id

    async def observe(
        self,
        policy: AgentPolicy,
        tickets: Sequence[Ticket],
        read_number: int,
        others: Collection[UUID] = (),
    ) -> Dispatched:
        """`others` are items that were read with them, and may have ceased to be an agent's."""
        by_id = {ticket.id: ticket for ticket in tickets}
        remarks = [remark.id for ticket in tickets for remark in ticket.comments]
        rows = await self._tx.rows(sql.load, self._id, list(by_id), list(others), remarks)
        findings = _Findings(policy, read_number)
        for row in rows:
            findings.add(row, by_id.get(row["provider_id"]))
        if findings.watches or findings.released:
            await self._tx.rows(sql.put, findings.watches, findings.released)
        await jobs.read_again(self._tx, findings.unsettled)
        for phase, details in findings.steps.items():
            await jobs.enter(self._change, phase, details)
        await jobs.end(self._change, JobStatus.CANCELLED, findings.cancelled)
        needs_run = [watch["item_id"] for watch in findings.watches if watch["needs_run"]]
        queued = set(await jobs.queue_owed(self._change, needs_run))
        stopped = {*findings.cancelled, *findings.steps.get(JobPhase.STOPPING, ())}
        return Dispatched(
            queued=tuple(row["key"] for row in rows if row["id"] in queued),
            stopped=tuple(row["key"] for row in rows if row["job_id"] in stopped),
            result="CHANGED" if queued or stopped else "NO_CHANGES",
        )

    async def unblock(self, changed: Collection[UUID]) -> None:
        """Read again the tickets that wait for one of these items, where it is closed or gone."""
        if changed:
            await jobs.read_again(self._tx, await self._tx.rows(sql.unblocked, list(changed)))

    async def baseline(
        self, policy: AgentPolicy, scopes: Collection[ScopeName], at: datetime
    ) -> None:
        """For each agent that has none there. What was mirrored before it came is read again."""
        identities = [agent.identity.lower() for agent in policy.agents]
        ids = [scope.provider_id for scope in scopes]
        unseen = await self._tx.rows(sql.baseline, self._id, ids, identities, at)
        await queue.enqueue(self._tx, self._id, map(handle_of, unseen), Feed.SWEEP)

    async def adopt(self, item_ids: Collection[UUID], agents: Collection[str]) -> None:
        """As if a person had just touched these tickets."""
        adopted = await self._tx.column(sql.adopt, list(item_ids), list(agents))
        await jobs.queue_owed(self._change, adopted)


class _Findings:
    def __init__(self, policy: AgentPolicy, read_number: int) -> None:
        self._policy = policy
        self._read_at = read_number
        self.watches: list[dict[str, Any]] = []
        self.released: list[UUID] = []
        self.unsettled: list[Row] = []
        self.steps: defaultdict[JobPhase, dict[UUID, str | None]] = defaultdict(dict)
        self.cancelled: dict[UUID, str | None] = {}

    def add(self, row: Row, ticket: Ticket | None) -> None:
        before = _watch(row)
        if ticket and is_stale(before, ticket, self._read_at):
            return
        if not row["enabled"]:
            self._release(row, OUT_OF_SCOPE)
        elif ticket:
            self._look(row, before, ticket)
        elif row["presence"] not in (Presence.PRESENT, Presence.DISPLACED):
            self._release(row, GONE)
        elif row["mirror_is_current"] and not self._policy.agent_among(row["holders"]):
            self._release(row, UNASSIGNED)

    def _look(self, row: Row, before: TicketSnapshot | None, ticket: Ticket) -> None:
        if not (agent := self._policy.agent_among(ticket.holders)):
            return self._release(row, UNASSIGNED)
        policy, known = self._policy, _circumstances(row, agent)
        approval = approval_of(before, ticket, policy, known)
        verdict = trigger(ticket, policy, approval)
        requeued = trigger(ticket, policy, approval, requeued=True)
        watch = look(
            before, ticket, verdict, self._read_at, policy=policy, approval=approval, known=known
        )
        if row["job_id"]:
            own = for_job(requeued if row["requeued"] else verdict, row["job_agent"])
            # Taking a ticket back needs no authority, so it does not wait for the history.
            if watch or own.action is Action.STOP:
                self._steer(row, own)
        if not watch:
            return self.unsettled.append(row)
        if not row["job_id"] and verdict.action not in (Action.RUN, Action.WAIT):
            watch = replace(watch, needs_run=False)
        lists = {"waiting": sorted(watch.waiting), "blocker_ids": sorted(watch.blocker_ids)}
        refusal = None if requeued.action in (Action.RUN, Action.WAIT) else requeued.why
        more = {"item_id": row["id"], "owed": watch.needs_run, "requeue_refusal": refusal}
        return self.watches.append(asdict(watch) | lists | more)

    def _release(self, row: Row, verdict: Verdict) -> None:
        self.released.append(row["id"])
        self._steer(row, verdict)

    def _steer(self, row: Row, verdict: Verdict) -> None:
        id, phase, action = row["job_id"], row["phase"], verdict.action
        if phase in jobs.HELD and action is Action.STOP:
            self.steps[JobPhase.STOPPING][id] = verdict.why
        elif phase not in jobs.PENDING:
            return
        elif action in (Action.STOP, Action.LEAVE):
            self.cancelled[id] = verdict.why
        elif action is Action.WAIT and verdict.why != row["detail"]:
            self.steps[JobPhase.WAITING][id] = verdict.why
        elif action is Action.RUN and phase == JobPhase.WAITING:
            self.steps[JobPhase.QUEUED][id] = None


def _watch(row: Row) -> TicketSnapshot | None:
    if not row["agent"]:
        return None
    stored = {field.name: row[field.name] for field in fields(TicketSnapshot)}
    sets = {"waiting": frozenset(row["waiting"]), "blocker_ids": frozenset(row["blocker_ids"])}
    stored.update(sets, action=Action(row["action"]))
    return TicketSnapshot(**stored)


def _circumstances(row: Row, agent: Agent | None) -> Circumstances:
    identity = agent.identity.lower() if agent else ""
    baselines: Mapping[str, str] = row["baselines"] or {}
    return Circumstances(
        baseline=datetime.fromisoformat(baselines[identity]) if identity in baselines else None,
        has_had_job=row["has_had_job"],
        own_comments=row["own_comments"],
        own_moves=[Move(**move) for move in row["own_moves"] or ()],
        blocked_comment=row["blocked_comment"],
    )
