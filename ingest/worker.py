"""Runs one connection's feeds in the background."""

import asyncio
from functools import partial

from ingest.agents.follow_ups import queue_follow_ups
from ingest.agents.loops import run_agents
from ingest.agents.pull_follower import PullFollower
from ingest.context import ConnectionContext
from ingest.outbox.worker import OutboxWorker
from ingest.reads.queue_worker import QueueWorker
from ingest.supervise import supervise
from ingest.sweeps.bulk import BulkWorker
from ingest.sweeps.existence import ExistenceCheck
from ingest.sweeps.scheduler import SweepScheduler
from model.sync.run import Feed


class ConnectionWorker:
    def __init__(self, context: ConnectionContext) -> None:
        self.context = context
        self.queue_worker = QueueWorker(context)
        self.scheduler = SweepScheduler(context)
        self.bulk = BulkWorker(context, self.scheduler.interval)
        self.existence = ExistenceCheck(context)

    async def run(self, resolved: asyncio.Event) -> None:
        """Run until cancelled. Only queued keys are read before the cards are `resolved`."""
        async with asyncio.TaskGroup() as loops:
            for feed in Feed:
                reads = partial(self.queue_worker.run, feed)
                loops.create_task(supervise(f"{feed.lower()} reads", reads))
            loops.create_task(self.write_and_dispatch())
            loops.create_task(supervise("try now", self._abandon_hung_requests))
            await resolved.wait()
            loops.create_task(supervise("sweeps", self.scheduler.run))
            loops.create_task(supervise("existence checks", self.existence.run))
            loops.create_task(supervise("bulk work", self.bulk.run))

    async def write_and_dispatch(self) -> None:
        """Run the outbox and the agents' upkeep, where the connection has use for them."""
        context, mirror = self.context, self.context.mirror
        async with asyncio.TaskGroup() as loops:
            if context.has_agents or context.settings.write:
                loops.create_task(OutboxWorker(context).run())
            else:
                loops.create_task(supervise("outbox", OutboxWorker(context).refuse_leftovers, 60))
            if context.has_agents:
                loops.create_task(run_agents(mirror.job_upkeep, context.policy.agents))
                follow_ups = partial(queue_follow_ups, mirror.follow_ups, context.tickets)
                loops.create_task(supervise("follow-ups", follow_ups))
            if context.forge and context.follows_pulls:
                follower = PullFollower(
                    mirror.followed_pulls, context.forge, context.policy.backoff
                )
                loops.create_task(supervise("agents' pull requests", follower.run))

    async def _abandon_hung_requests(self) -> None:
        """Abandon hung requests each time that a person asks to try now."""
        with self.context.mirror.queue.listen_for_try_now() as listener:
            while True:
                if await listener.wait(60):
                    self.context.gate.abandon_hung_requests()
