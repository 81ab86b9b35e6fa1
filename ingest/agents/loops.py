"""The background work of a connection that has agents."""

import asyncio
from functools import partial

from ingest.outbox.worker import Courier
from ingest.policy import Policy
from ingest.ports import Mirror
from ingest.source import Desk
from ingest.supervise import forever


async def run_agents(mirror: Mirror, desk: Desk, policy: Policy) -> None:
    """For ever."""
    agents, upkeep = policy.agents, mirror.job_upkeep
    lease, sweeps = agents.lease.total_seconds(), agents.sweep_interval.total_seconds()
    async with asyncio.TaskGroup() as loops:
        loops.create_task(forever("write-back", Courier(mirror.outbox, desk, policy).run))
        loops.create_task(forever("recheck", partial(upkeep.recheck, agents), sweeps))
        loops.create_task(forever("old jobs", upkeep.prune, 3600))
        # Runners that outlived a restart of the server get one lease to report in.
        await asyncio.sleep(lease)
        await forever("leases", partial(upkeep.expire, agents), min(lease / 4, 1))
