"""Hands one forge's agent pull requests out to be read, and stores what each read finds."""

from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from datetime import timedelta
from uuid import UUID

from model.agents.agent import AgentPolicy
from model.items.item import ItemSnapshot, PullRequestState
from model.outbox.entry import WriteBack
from model.pulls.activity import OpenedPullRequest, PullActivity
from model.pulls.agent_pull import AgentPull
from model.pulls.description import PushedBranch
from model.pulls.following import SHORTEST_CONFLICT, follow, next_read_in
from model.services.agents import transitions
from model.services.changes import changing
from model.store.db.changes import Change
from model.store.db.database import Store
from model.store.db.notifications import Listener
from model.store.outbox import entries
from model.store.pulls import agent_pulls, feedback
from model.store.sync import queue
from model.sync.run import Feed


class FollowedPulls:
    def __init__(self, store: Store, connection_id: UUID) -> None:
        self._store = store
        self._id = connection_id

    async def pushed_branch(self, write: WriteBack) -> PushedBranch | None:
        async with self._store.snapshot() as tx:
            return await agent_pulls.pushed_branch(tx, write.id)

    async def record_opening(self, pushed: PushedBranch, opened: OpenedPullRequest) -> None:
        async with self._store.transaction() as tx:
            await agent_pulls.record_opening(tx, self._id, pushed.id, opened)
            # It reaches the board as a read, and need not wait for a delivery.
            await queue.enqueue(tx, self._id, [opened.handle], Feed.WEBHOOK)

    async def notice(self, change: Change, items: Sequence[ItemSnapshot]) -> None:
        """Read agents' pull requests among these. A merge may put any other in conflict."""
        if pulls := [(each.handle, each.pull) for each in items if each.pull]:
            merged = {h.scope_provider_id for h, x in pulls if x.state is PullRequestState.MERGED}
            await agent_pulls.read_soon(change.tx, self._id, [h for h, _ in pulls], merged)

    async def read_all_in(self, scope_ids: Collection[str | None]) -> None:
        async with self._store.nondurable() as tx:
            await agent_pulls.read_soon(tx, self._id, (), scope_ids)

    async def try_now(self) -> None:
        """End the backoff of the pull requests whose last read failed."""
        async with self._store.nondurable() as tx:
            await agent_pulls.try_now(tx, self._id)

    def listen(self) -> AbstractContextManager[Listener]:
        return self._store.listen(agent_pulls.PULLS_TOPIC, self._id)

    async def claim(self, most: int, lease: timedelta) -> list[AgentPull]:
        async with self._store.nondurable() as tx:
            return await agent_pulls.claim(tx, self._id, most, lease)

    async def next_due_in(self) -> float | None:
        async with self._store.snapshot() as tx:
            return await agent_pulls.next_due_in(tx, self._id)

    async def put_back(self, pull: AgentPull, delay: timedelta, error: str | None = None) -> None:
        async with self._store.nondurable() as tx:
            await agent_pulls.release(tx, pull, delay, error)

    async def record(
        self, pull: AgentPull, activity: PullActivity | None, policy: AgentPolicy
    ) -> None:
        """`activity` is None for a pull request that is gone."""
        async with changing(self._store, "an agent's pull request") as change:
            tx = change.tx
            if not await agent_pulls.is_unchanged(tx, pull):
                return
            ticket = await agent_pulls.ticket_of(tx, pull)
            followed = follow(pull, activity, ticket, policy)

            lasting = max(policy.feedback_quiet, SHORTEST_CONFLICT)
            confirm_in = await feedback.replace_waiting(change, pull, followed, lasting)
            if followed.transition and ticket.job_id:
                await transitions.apply(change, {ticket.job_id: followed.transition})
            if followed.notes:
                await entries.add(change, pull.item_id, pull.agent, followed.notes)
            await agent_pulls.record_read(tx, pull, activity)
            waits = confirm_in, next_read_in(pull, activity, policy.sweep_interval)
            await agent_pulls.release(tx, pull, min(filter(None, waits), default=None))
