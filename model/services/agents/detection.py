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
from model.store.sync import queue
from model.sync.run import Feed
from model.tickets.authority import Approval
from model.tickets.ticket import Ticket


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
        detected = detect(items, tickets, policy, read_number)
        await snapshots.save(change.tx, detected)
        await queue.enqueue(change.tx, self.connection_id, detected.read_again, Feed.WEBHOOK)
        await transitions.apply(change, detected.transitions)
        needing_run = [id for id, (snapshot, _) in detected.snapshots.items() if snapshot.needs_run]
        with_new_job = await jobs.queue_needed_runs(change, needing_run)
        queued = tuple(str(item.handle.key) for item in items if item.id in with_new_job)
        stopped = tuple(str(item.handle.key) for item in items if detected.stops(item.job))
        result = "CHANGED" if queued or stopped else "NO_CHANGES"
        return Dispatched(queued=queued, stopped=stopped, result=result)

    async def approval(
        self, tx: Transaction, policy: AgentPolicy, ticket: Ticket
    ) -> tuple[Approval, Collection[str]]:
        """Judge this read without storing it. The ids of Laneway's own comments come with it."""
        for item in await snapshots.load(tx, self.connection_id, [ticket]):
            return item.approval(ticket, policy), item.circumstances.own_comments
        return Approval(), ()

    async def unblock(self, change: Change, changed: Collection[UUID]) -> None:
        await snapshots.read_unblocked(change.tx, changed)

    async def add_baselines(
        self, change: Change, policy: AgentPolicy, scopes: Collection[ScopeName], at: datetime
    ) -> None:
        await snapshots.add_baselines(change.tx, self.connection_id, policy, scopes, at)
