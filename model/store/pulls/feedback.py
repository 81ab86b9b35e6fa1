"""Records which feedback waits for a job, and which job was given the rest."""

from collections.abc import Collection, Mapping, Sequence
from datetime import timedelta
from uuid import UUID

from model.agents.follow_ups import PastJob, WaitingFeedback
from model.agents.job import Attempt, Job, JobCause
from model.pulls.agent_pull import AgentPull
from model.pulls.feedback import Feedback, ticket_comment_id
from model.pulls.following import Followed, needs_second_read
from model.store.agents import jobs
from model.store.db.changes import Change
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.store.items.lookup import with_handle

sql = Statements(__file__)


async def add_comments(change: Change, comments: Mapping[UUID, Mapping[str, bool]]) -> None:
    """Add tickets' own comments, each with whether it is known to count."""
    rows = [
        {
            "item_id": item_id,
            "id": ticket_comment_id(id),
            "cause": JobCause.COMMENT,
            "confirmed": sure,
        }
        for item_id, found in comments.items()
        for id, sure in found.items()
    ]
    if rows:
        await change.tx.rows(sql.add, rows, None)
        change.tx.notify(jobs.FEEDBACK_TOPIC, change.store.tenant_id)


async def judge_comments(
    tx: Transaction, item_id: UUID, counting: Collection[str], others: Collection[str]
) -> None:
    await tx.rows(sql.judge_comments, item_id, list(counting), list(others))


async def replace_waiting(
    change: Change, pull: AgentPull, followed: Followed, lasting: timedelta
) -> timedelta | None:
    """Store one read's feedback. Return when another read could confirm some as `lasting`."""
    tx, item_id = change.tx, pull.item_id
    rows = [
        {"item_id": item_id, "id": x.id, "cause": x.cause, "confirmed": not needs_second_read(x)}
        for x in followed.firing
    ]
    await tx.rows(sql.forget_others, item_id, list(followed.holding), followed.restarts_conflict)
    await tx.rows(sql.add, rows, pull.id)
    tx.notify(jobs.FEEDBACK_TOPIC, change.store.tenant_id)
    unsure = [each.id for each in followed.firing if needs_second_read(each)]
    waits = await tx.column(sql.confirm_lasting, item_id, unsure, lasting) if unsure else []
    return min(filter(None, waits), default=None)


async def waiting(
    tx: Transaction, connection_id: UUID, quiet: timedelta, item_id: UUID | None = None
) -> list[WaitingFeedback]:
    """Return what waits on the connection's tickets that could be given a job, soonest first."""
    return list(map(_waiting, await tx.rows(sql.waiting, connection_id, quiet, item_id)))


async def queue_follow_up(change: Change, waiting: WaitingFeedback, cause: JobCause) -> UUID:
    values = waiting.item_id, waiting.agent, cause, waiting.pull_id
    [row] = await jobs.write(change, sql.queue_follow_up, *values)
    id: UUID = row["id"]
    return id


async def give_waiting(tx: Transaction, job: Job) -> None:
    await tx.rows(sql.give_waiting, job.item_id, job.id)


async def give(tx: Transaction, attempt: Attempt, feedback: Sequence[Feedback]) -> None:
    """Record that the job is told of all this, so that none of it starts another."""
    if feedback:
        columns = [each.id for each in feedback], [each.cause for each in feedback]
        await tx.rows(sql.give, attempt.item_id, attempt.job_id, *columns)


async def confirmed_ids(tx: Transaction, item_id: UUID) -> set[str]:
    return set(await tx.column(sql.confirmed, item_id))


async def ids_for(tx: Transaction, item_id: UUID, job_id: UUID) -> set[str]:
    """Return the feedback that is this job's, or that waits for one."""
    return set(await tx.column(sql.of_job, item_id, job_id))


def _waiting(row: Row) -> WaitingFeedback:
    columns = with_handle(row)
    return WaitingFeedback(past_jobs=[PastJob(*x) for x in columns.pop("past_jobs")], **columns)
