"""Declares what a card shows of its job, which is only what changes with the board's revision."""

from collections.abc import Sequence

import strawberry

from api.context import Context
from api.schema.agents.registry import registry_of
from api.schema.fields import batched
from model.agents.job import JobResult, JobStatus
from model.agents.job_result import result_of
from model.store.agents import job_facts
from model.store.db.transaction import Row

RESULT = "What came of it, where its status is DONE."


async def results(context: Context, rows: Sequence[Row]) -> list[JobResult | None]:
    done = [row["id"] for row in rows if row["status"] == JobStatus.DONE]
    endings = await context.read(job_facts.hand_backs, done) if done else {}
    policy = registry_of(context).policy
    found = {id: result_of(ending, policy) for id, ending in endings.items()}
    return [found.get(row["id"]) for row in rows]


@strawberry.type
class JobBadge:
    id: strawberry.ID
    agent: str
    status: JobStatus
    attempts: int
    result: JobResult | None = batched(results, RESULT)
