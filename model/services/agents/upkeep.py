"""Does the periodic work on one connection's jobs: expiring leases, rechecking and pruning."""

from uuid import UUID

from model.agents.agent import AgentPolicy
from model.agents.attempt_ending import LEASE_EXPIRED, ending_of
from model.agents.job_transitions import on_withdrawal
from model.services.agents import transitions
from model.services.changes import changing
from model.store.agents import attempts, jobs, runners, snapshots
from model.store.db.database import Store


class JobUpkeep:
    def __init__(self, store: Store, connection_id: UUID) -> None:
        self._store = store
        self._id = connection_id

    async def expire(self, policy: AgentPolicy) -> None:
        """End the attempts whose leases have run out."""
        async with self._store.snapshot() as tx:
            if not await attempts.lapsed(tx, self._id):
                return
        async with changing(self._store, "a lease ran out") as change:
            for attempt in await attempts.lapsed(change.tx, self._id, lock=True):
                if attempt.heard_at:
                    ending = ending_of(attempt, LEASE_EXPIRED, policy)
                    await transitions.end_attempt(change, attempt, ending, policy)
                else:
                    await transitions.discard_attempt(change, attempt, on_withdrawal(attempt))

    async def recheck(self, policy: AgentPolicy) -> None:
        async with self._store.transaction() as tx:
            await snapshots.read_unreported(tx, self._id, policy)

    async def prune(self) -> None:
        async with self._store.nondurable() as tx:
            await jobs.prune(tx)
            await runners.prune(tx)
