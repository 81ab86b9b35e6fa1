"""Runs a job's ticket again at an operator's word, unless that could not lead to a run."""

from uuid import UUID

from ingest.agents.live_tickets import Staff, Unread, read_live
from model.agents.job import JobStatus
from model.agents.requeue import why_not_requeue
from model.errors import Refused
from model.store.agents import job_facts, jobs
from model.store.db.changes import changing
from model.store.db.database import Store
from model.tickets.trigger import Verdict


async def requeue(store: Store, staff: Staff, job_id: UUID) -> UUID:
    """Gives the job that is now pending. Raises `Refused`."""
    live = await _live_verdict(store, staff, job_id)
    async with changing(store, "an operator") as change:
        job = await jobs.existing(change.tx, job_id)
        facts = (await job_facts.for_requeue(change.tx, [job_id]))[job_id]
        if why := why_not_requeue(facts, staff.policy, live):
            raise Refused(why)
        return await jobs.requeue(change, job)


async def _live_verdict(store: Store, staff: Staff, job_id: UUID) -> Verdict | None:
    """None where the mirror must do: an outage of the tracker stops no operator."""
    async with store.snapshot() as tx:
        job = await jobs.existing(tx, job_id)
    if job["status"] not in (JobStatus.BLOCKED, JobStatus.CANCELLED):
        return None
    try:
        reader = staff.desk(job["connection_id"])
        return await read_live(reader.verdict_if_requeued(job["provider_id"]))
    except Unread:
        return None
