"""Reads and writes the pull requests that agents' pushes have led to."""

from collections.abc import Collection, Sequence
from datetime import timedelta
from uuid import UUID

from model.agents.job import Attempt, Push
from model.items.item import PullRequestState
from model.items.keys import Handle, Key, ScopeName
from model.pulls.activity import OpenedPullRequest, PullActivity
from model.pulls.agent_pull import AgentPull, TicketOfPull
from model.pulls.description import PushedBranch
from model.store.db.changes import Change
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.store.items.lookup import with_handle

sql = Statements(__file__)

PULLS_TOPIC = "pulls"


async def latest(tx: Transaction, item_id: UUID) -> AgentPull | None:
    """Return the ticket's pull request, if it has been opened and its repository is enabled."""
    row = await tx.row(f"{sql.select} AND item_id = $1", item_id)
    return AgentPull(**with_handle(row)) if row else None


async def repository(tx: Transaction, connection_id: UUID, path: str) -> ScopeName | None:
    row = await tx.row(sql.repository, connection_id, path)
    return ScopeName(*row) if row else None


async def record_push(
    change: Change, attempt: Attempt, connection_id: UUID, scope: ScopeName, push: Push
) -> str | None:
    """Return the address of the branch's open pull request, if it has one."""
    branch = attempt.item_id, connection_id, scope.provider_id, push.branch
    await change.tx.rows(sql.supersede, *branch)
    [row] = await change.tx.rows(sql.record_push, *branch, attempt.agent, push.base, push.head)
    await set_job(change, attempt.job_id, row["id"])
    url: str | None = row["url"]
    return url


async def set_job(change: Change, job_id: UUID, pull_id: UUID) -> None:
    await change.write(sql.set_job, job_id, pull_id)


async def pushed_branch(tx: Transaction, entry_id: UUID) -> PushedBranch | None:
    """Return the branch that an outbox entry is for, unless its repository is no longer enabled."""
    if not (row := await tx.row(sql.pushed_branch, entry_id)):
        return None
    return PushedBranch(
        id=row["id"],
        scope=ScopeName(row["scope"], row["scope_provider_id"]),
        branch=row["branch"],
        base=row["base"],
        agent=row["agent"],
        summary=row["summary"] or "",
        ticket_key=Key(row["repo"], row["sigil"], row["number"]),
        ticket_title=row["title"],
        ticket_url=row["url"],
        is_ticket_deleted=row["is_ticket_deleted"],
        is_local=row["is_local"],
    )


async def record_opening(
    tx: Transaction, connection_id: UUID, id: UUID, opened: OpenedPullRequest
) -> None:
    key = opened.handle.key
    assert key
    await tx.rows(sql.record_opening, id, key.sigil, key.number, opened.url)
    tx.notify(PULLS_TOPIC, connection_id)


async def claim(
    tx: Transaction, connection_id: UUID, most: int, lease: timedelta
) -> list[AgentPull]:
    ids = await tx.column(sql.claim, connection_id, most, lease)
    rows = await tx.rows(f"{sql.select} AND pull.id = ANY($1::uuid[])", ids) if ids else []
    return [AgentPull(**with_handle(row)) for row in rows]


async def next_due_in(tx: Transaction, connection_id: UUID) -> float | None:
    seconds: float | None = await tx.value(sql.next_due_in, connection_id)
    return seconds


async def is_unchanged(tx: Transaction, pull: AgentPull) -> bool:
    """Lock it, unless another read or the end of a run has overtaken this read."""
    return bool(await tx.rows(sql.lock, pull.id, pull.reads))


async def release(
    tx: Transaction, pull: AgentPull, again_in: timedelta | None, error: str | None = None
) -> None:
    await tx.rows(sql.release, pull.id, pull.reads, again_in, error)


async def record_read(tx: Transaction, pull: AgentPull, activity: PullActivity | None) -> None:
    gone = PullActivity(state=PullRequestState.CLOSED, url=pull.url, head_sha="", base_ref="")
    read = activity or gone
    found = read.state, read.url, read.head_sha, read.base_sha, read.conflicting is None
    await tx.rows(sql.record_read, pull.id, *found)


async def read_soon(
    tx: Transaction, connection_id: UUID, pulls: Sequence[Handle], scopes: Collection[str | None]
) -> None:
    """Ask for reads of those `pulls` that are agents', and of all open ones in the `scopes`."""
    numbers = [each.key and each.key.number for each in pulls]
    named = [each.scope_provider_id for each in pulls], numbers
    if await tx.rows(sql.read_soon, connection_id, *named, list(scopes)):
        tx.notify(PULLS_TOPIC, connection_id)


async def try_now(tx: Transaction, connection_id: UUID) -> None:
    await tx.rows(sql.try_now, connection_id)
    tx.notify(PULLS_TOPIC, connection_id)


async def read_after_run(tx: Transaction, item_id: UUID) -> None:
    for connection_id in await tx.column(sql.read_after_run, item_id):
        tx.notify(PULLS_TOPIC, connection_id)


async def ticket_of(tx: Transaction, pull: AgentPull) -> TicketOfPull:
    [row] = await tx.rows(sql.ticket, pull.item_id, pull.id)
    return TicketOfPull(**row)


async def of_jobs(tx: Transaction, job_ids: Sequence[UUID]) -> list[Row | None]:
    """Give each job's pull request: its `url`, its last read's `error`, and its `item_id`."""
    found = {row["id"]: row for row in await tx.rows(sql.of_jobs, job_ids)}
    return [found.get(id) for id in job_ids]
