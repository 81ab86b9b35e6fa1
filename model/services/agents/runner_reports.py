"""Records what a runner tells the server of an attempt, from its start to its end."""

import time
from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID

from model.agents import hand_back
from model.agents.attempt_ending import (
    SERVER_OUTCOMES,
    ending_of,
    hands_over_work,
    output_tail,
    why_not_held,
)
from model.agents.job import Report
from model.agents.usage import Usage
from model.errors import Refused
from model.services.agents import transitions
from model.services.agents.registry import AgentRegistry
from model.services.changes import changing
from model.services.pulls import publishing
from model.store.agents import attempts, jobs
from model.store.db.database import Store
from model.store.events import event_writes
from model.store.outbox import entries

_CAUSE = "a runner"


async def start(
    store: Store, secret: str, lease: timedelta, directory: str, comments: Sequence[str]
) -> str | None:
    """Return why the command must not start, if it must not."""
    async with changing(store, _CAUSE) as change:
        attempt = await attempts.by_secret(change.tx, secret)
        if (why := why_not_held(attempt)) or not attempt:
            return why
        await attempts.renew(change.tx, secret, lease)
        if not attempt.started_at:
            last = await attempts.start(change, attempt, directory)
            await event_writes.add_runs(change, [attempt.id])
            notes = hand_back.starting(attempt, comments, last)
            await entries.add_for_job(change, attempt.job_id, notes)
        return None


async def heartbeat(
    store: Store,
    secret: str,
    lease: timedelta,
    output: str | None,
    usage: Usage | None,
    wait: float,
) -> str | None:
    """Renew the lease and wait. Return the reason as soon as the attempt must stop."""
    deadline = time.monotonic() + min(wait, lease.total_seconds() / 3)
    with store.listen(jobs.JOBS_TOPIC, store.tenant_id) as listener:
        # It takes no tenant's lock, so that no batch of ingest can cost a runner its lease.
        async with store.transaction() as tx:
            await attempts.renew(tx, secret, lease, output_tail(output), usage)
        while True:
            async with store.snapshot() as tx:
                why = why_not_held(await attempts.by_secret(tx, secret))
            if why or (left := deadline - time.monotonic()) <= 0:
                return why
            await listener.wait(left)


async def finish(
    registry: AgentRegistry, secret: str, report: Report
) -> tuple[UUID | None, str | None]:
    """Return the attempt's job, and the reason if the report was not accepted."""
    async with changing(registry.store, _CAUSE) as change:
        attempt = await attempts.by_secret(change.tx, secret)
        why = why_not_held(attempt)
        if not attempt:
            return None, why
        if attempt.ended_at:
            return attempt.job_id, attempt.error if attempt.outcome in SERVER_OUTCOMES else None
        if not why and report.outcome in SERVER_OUTCOMES:
            raise Refused(f"only the server ends an attempt as {report.outcome}")
        policy = registry.policy_at(attempt.connection_id)
        published = None
        if hands_over_work(attempt, report):
            published = await publishing.record(change, registry, attempt, report.push)
        ending = ending_of(attempt, report, policy, published)
        await transitions.end_attempt(change, attempt, ending, policy)
        return attempt.job_id, why


async def wake(store: Store, job_id: UUID) -> bool:
    async with changing(store, _CAUSE) as change:
        return await jobs.end_release(change, job_id)
