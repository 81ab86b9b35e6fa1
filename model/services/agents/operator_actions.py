"""Lets an operator enqueue tickets, and cancel or requeue a job."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from uuid import UUID

from model.agents.agent import Agent
from model.agents.job import Job, JobPhase, JobStatus
from model.agents.job_transitions import PENDING, Transition, on_cancel
from model.agents.requeue import why_not_requeue
from model.chunks import chunks
from model.errors import Refused
from model.services.agents import transitions
from model.services.agents.detection import Detection
from model.services.agents.registry import AgentRegistry, TicketUnavailable
from model.services.changes import changing
from model.store.agents import job_facts, job_reads, jobs, snapshots
from model.store.db import clock
from model.store.db.database import Store
from model.store.db.transaction import Row, Transaction
from model.store.items.lookup import handle_of
from model.store.pulls import feedback
from model.tickets.trigger import UNASSIGNED, Verdict

TICKETS_AT_ONCE = 100

_CAUSE = "an operator"


@dataclass(frozen=True, slots=True)
class EnqueueResult:
    identifier: str
    job_id: UUID | None = None
    why: str | None = None


async def enqueue(
    registry: AgentRegistry, agents: Sequence[Agent], item_ids: Sequence[UUID]
) -> list[EnqueueResult]:
    """Queue the tickets that a live read finds waiting, as if a person had just touched them."""
    store, names = registry.store, [agent.name for agent in agents]
    async with store.snapshot() as tx:
        items = await job_reads.with_jobs(tx, item_ids)
    for connection_id, tracker in registry.trackers.items():
        own = [item for item in items if item["connection_id"] == connection_id]
        for chunk in chunks(own, TICKETS_AT_ONCE):
            began = await clock.begin_read(store)
            tickets = await registry.read_live(tracker.tickets(list(map(handle_of, chunk))))
            async with changing(store, _CAUSE) as change:
                await Detection(connection_id).observe(
                    change, tracker.policy, tickets, began.number
                )
                needing_run = await snapshots.set_needs_run(
                    change.tx, [i["id"] for i in chunk], names
                )
                await jobs.queue_needed_runs(change, needing_run)
    async with store.snapshot() as tx:
        return [_result(item, names) for item in await job_reads.with_jobs(tx, item_ids)]


async def cancel(store: Store, job_id: UUID) -> None:
    async with changing(store, _CAUSE) as change:
        job = await _existing(change.tx, job_id)
        transition = on_cancel(job)
        # What has already happened to the ticket must not start it again at once.
        await snapshots.clear_needs_run(change.tx, job.item_id)
        await feedback.give_waiting(change.tx, job)
        if transition:
            await transitions.apply(change, {job.id: transition})


async def requeue(registry: AgentRegistry, job_id: UUID) -> UUID:
    """Return the job that is now pending: this one, or a new one for its ticket."""
    live = await _live_verdict(registry, job_id)
    async with changing(registry.store, _CAUSE) as change:
        job = await _existing(change.tx, job_id)
        facts = (await job_facts.for_requeue(change.tx, [job_id]))[job_id]
        if why := why_not_requeue(facts, registry.policy, live):
            raise Refused(why)
        if job.phase not in PENDING:
            return await jobs.queue_again(change, job)
        await transitions.apply(change, {job.id: Transition(JobPhase.QUEUED)})
        return job.id


async def _live_verdict(registry: AgentRegistry, job_id: UUID) -> Verdict | None:
    """Return None if the stored ticket must do, so that a tracker's outage stops no operator."""
    async with registry.store.snapshot() as tx:
        job = await _existing(tx, job_id)
    if job.status in (JobStatus.BLOCKED, JobStatus.CANCELLED):
        with suppress(TicketUnavailable):
            return await registry.verdict_if_requeued(job.connection_id, job.handle)
    return None


async def _existing(tx: Transaction, job_id: UUID) -> Job:
    if not (job := await jobs.one(tx, job_id)):
        raise Refused(f"there is no job {job_id}")
    return job


def _result(item: Row, names: Sequence[str]) -> EnqueueResult:
    if item["job_agent"] in names:
        return EnqueueResult(item["key"], item["job_id"])
    if item["agent"] and item["agent"] not in names:
        return EnqueueResult(item["key"], why=f"it is assigned to {item['agent']}")
    return EnqueueResult(item["key"], why=item["why"] or UNASSIGNED.why)
