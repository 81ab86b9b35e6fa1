"""What the queue needs done as time passes, for one connection."""

from datetime import timedelta
from uuid import UUID

from model.agents.agent import AgentPolicy
from model.store.agents import attempts, jobs, runners
from model.store.db.database import Store
from model.store.db.statements import Statements

sql = Statements(__file__)

JOBS_KEPT_FOR = timedelta(days=90)


class JobUpkeep:
    def __init__(self, store: Store, connection_id: UUID) -> None:
        self._store = store
        self._id = connection_id

    async def expire(self, policy: AgentPolicy) -> None:
        await attempts.expire(self._store, policy, self._id)

    async def recheck(self, policy: AgentPolicy) -> None:
        """Read again the tickets of which no feed would tell.

        Those are the blocked ones, whose relation may be removed or whose blocker may be in another
        team, and any whose change was mirrored by a process that has no agents.
        """
        identities = [agent.identity.lower() for agent in policy.agents]
        async with self._store.transaction() as tx:
            await jobs.read_again(tx, await tx.rows(sql.to_recheck, self._id, identities))

    async def prune(self) -> None:
        async with self._store.nondurable() as tx:
            await tx.rows(sql.prune, JOBS_KEPT_FOR)
        await runners.prune(self._store)
