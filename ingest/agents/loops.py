"""Runs the background work of a connection that has agents."""

import asyncio
from functools import partial

from ingest.outbox.worker import OutboxWorker
from ingest.policy import Policy
from ingest.source import TicketClient
from ingest.supervise import supervise
from model.services.mirror import Mirror


async def run_agents(mirror: Mirror, ticket_client: TicketClient, policy: Policy) -> None:
    """Run until cancelled."""
    agents, upkeep = policy.agents, mirror.job_upkeep
    lease, sweeps = agents.lease.total_seconds(), agents.sweep_interval.total_seconds()
    async with asyncio.TaskGroup() as loops:
        loops.create_task(
            supervise("write-back", OutboxWorker(mirror.outbox, ticket_client, policy).run)
        )
        loops.create_task(supervise("recheck", partial(upkeep.recheck, agents), sweeps))
        loops.create_task(supervise("old jobs", upkeep.prune, 3600))
        # Runners that outlived a restart of the server get one lease to report in.
        await asyncio.sleep(lease)
        await supervise("leases", partial(upkeep.expire, agents), min(lease / 4, 1))
