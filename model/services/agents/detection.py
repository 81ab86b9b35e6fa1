"""Takes in reads of one connection's tickets, and queues or stops their jobs."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from model.agents.agent import AgentPolicy
from model.agents.detection import detect
from model.agents.job import Dispatched
from model.items.keys import ScopeName
from model.services.agents import transitions
from model.store.agents import jobs, snapshots
from model.store.db.changes import Change
from model.store.db.transaction import Transaction
from model.store.outbox import entries
from model.store.pulls import feedback
from model.store.sync import queue
from model.sync.run import Feed
from model.tickets.authority import Approval
from model.tickets.ticket import Ticket


@dataclass(frozen=True, slots=True)
class JudgedTicket:
    """This is a read of a ticket, with what only the mirror knows: more blockers, among others."""

    ticket: Ticket
    approval: Approval
    own_comments: Collection[str] = ()


@dataclass(frozen=True, slots=True)
class Detection:
    connection_id: UUID

    async def observe(
        self,
        change: Change,
        policy: AgentPolicy,
        tickets: Sequence[Ticket],
        read_number: int,
        others: Collection[UUID] = (),
    ) -> Dispatched:
        """Judge the tickets, and the `others` read with them, which may no longer be an agent's."""
        items = await snapshots.load(change.tx, self.connection_id, tickets, others)
        detected = detect(items, tickets, policy, read_number, change.now)
        await snapshots.save(change.tx, detected)
        for item_id, (agent, note) in detected.notes.items():
            await entries.add(change, item_id, agent, [note])
        await feedback.add_comments(change, detected.comments)
        await queue.enqueue(change.tx, self.connection_id, detected.read_again, Feed.WEBHOOK)
        await transitions.apply(change, detected.transitions)
        needing_run = [id for id, (snapshot, _) in detected.snapshots.items() if snapshot.needs_run]
        with_new_job = await jobs.queue_needed_runs(change, needing_run)
        queued = tuple(str(item.handle.key) for item in items if item.id in with_new_job)
        stopped = tuple(str(item.handle.key) for item in items if detected.stops(item.job))
        result = "CHANGED" if queued or stopped else "NO_CHANGES"
        return Dispatched(queued=queued, stopped=stopped, result=result)

    async def judge(self, tx: Transaction, policy: AgentPolicy, ticket: Ticket) -> JudgedTicket:
        """Judge this read without storing it."""
        for item in await snapshots.load(tx, self.connection_id, [ticket]):
            approval, own = item.approval(ticket, policy), item.circumstances.own_comments
            return JudgedTicket(item.with_blockers(ticket), approval, own)
        return JudgedTicket(ticket, Approval())

    async def unblock(
        self, change: Change, changed: Collection[UUID], relinked: Collection[UUID]
    ) -> None:
        """Read again the waiting tickets, at any provider, that these changes may have freed."""
        await snapshots.read_unblocked(change.tx, changed, relinked)

    async def add_baselines(
        self, change: Change, policy: AgentPolicy, scopes: Collection[ScopeName], at: datetime
    ) -> None:
        await snapshots.add_baselines(change.tx, self.connection_id, policy, scopes, at)
