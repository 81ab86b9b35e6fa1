"""Declares the types for jobs and agents, whose values are `model.store.agents.job_reads` rows."""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

import strawberry

from api.context import Context, Info
from api.schema.agents import badges
from api.schema.agents.registry import registry_of
from api.schema.agents.spending import Spending, Usage, of_days, of_tickets
from api.schema.board.items import Issue, PullRequest
from api.schema.fields import as_type, batched, by_id, parse_id
from api.schema.outbox.entries import WriteBack
from model.access.roles import Role
from model.agents.job import REASON, AttemptOutcome, JobCause, JobPhase, JobResult, JobStatus
from model.agents.requeue import why_not_requeue
from model.items.item import Priority
from model.items.keys import Provider
from model.store.agents import job_facts, job_reads
from model.store.board import listings
from model.store.db.transaction import Row
from model.store.outbox import entries
from model.store.pulls import agent_pulls


async def _issues(context: Context, rows: Sequence[Row]) -> list[Row | None]:
    found = await context.read(listings.by_id, {row["item_id"] for row in rows})
    return [found.get(row["item_id"]) for row in rows]


async def _history(context: Context, rows: Sequence[Row]) -> list[list[Row]]:
    ids, with_output = [row["id"] for row in rows], context.grant.role.may_read_output
    return await context.read(job_reads.attempts, ids, with_output=with_output)


async def _requeue_refusals(context: Context, rows: Sequence[Row]) -> list[str | None]:
    if not context.grant.role.covers(Role.MEMBER):
        return ["this needs a token with the role member"] * len(rows)
    facts = await context.read(job_facts.for_requeue, [row["id"] for row in rows])
    policy = registry_of(context).policy
    return [why_not_requeue(facts[row["id"]], policy) for row in rows]


async def _pull_requests(context: Context, rows: Sequence[Row]) -> list[Row | None]:
    pulls = await context.read(agent_pulls.of_jobs, [row["id"] for row in rows])
    found = await context.read(listings.by_id, {each["item_id"] for each in pulls if each})
    return [found.get(each["item_id"]) if each else None for each in pulls]


async def _feedback_errors(context: Context, rows: Sequence[Row]) -> list[str | None]:
    pulls = await context.read(agent_pulls.of_jobs, [row["id"] for row in rows])
    return [each["error"] if each else None for each in pulls]


async def _runners(context: Context, rows: Sequence[Row]) -> list[list[Row]]:
    return await context.read(job_reads.runners, [row["name"] for row in rows])


@strawberry.type
class Attempt:
    id: strawberry.ID
    number: int = strawberry.field(description="One that is released shares it with the next.")
    runner: str
    directory: str | None
    claimed_at: datetime
    started_at: datetime | None
    ended_at: datetime | None
    outcome: AttemptOutcome | None = strawberry.field(description="Null while it runs.")
    summary: str | None
    error: str | None
    exit_code: int | None
    usage: Usage | None
    output: str = strawberry.field(
        description="The tail of the command's output. Empty for the role READ."
    )
    output_hidden: bool = strawberry.field(description="It has output that this role may not read.")


@strawberry.type
class Job:
    id: strawberry.ID
    agent: str
    status: JobStatus = strawberry.field(
        description="RUNNING until no write-back of it is pending."
    )
    phase: JobPhase
    cause: JobCause
    detail: str | None = strawberry.field(description="Why it waits, is blocked or was cancelled.")
    attempts: int = strawberry.field(description="Those that counted.")
    provider: Provider
    issue_id: strawberry.ID = strawberry.field(description="The tracker's own id.")
    identifier: str
    title: str
    url: str
    project_name: str | None
    team_key: str
    state: str = strawberry.field(description="The tracker's name for the ticket's status.")
    priority: Priority
    assignee_email: str | None
    labels: list[str]
    detected_at: datetime
    not_before: datetime | None = strawberry.field(description="When its backoff ends.")
    finished_at: datetime | None
    issue: Issue | None = batched(_issues)
    pull_request: PullRequest | None = batched(
        _pull_requests, "The one that it opened or worked on, once that is mirrored."
    )
    feedback_error: str | None = batched(
        _feedback_errors, "Why that pull request's feedback cannot be read at present."
    )
    ticket_spending: Spending = batched(of_tickets, "Of all of its ticket's runs.")
    history: list[Attempt] = batched(_history, "The last 20 attempts, oldest first.")
    write_backs: list[WriteBack] = batched(by_id(entries.of_jobs))
    result: JobResult | None = batched(badges.results, badges.RESULT)
    requeue_refusal: str | None = batched(
        _requeue_refusals, "Why `requeueJob` would be refused, as far as the mirror knows."
    )

    @strawberry.field
    def reason(self) -> str:
        return REASON

    @strawberry.field
    def max_attempts(self, info: Info) -> int:
        return registry_of(info.context).policy.attempts


@strawberry.type
class AgentRunner:
    name: str
    paused_until: datetime | None = strawberry.field(description="Null unless it is paused.")
    pause_reason: str | None


@strawberry.type
class Agent:
    name: str
    identity: str = strawberry.field(description="The first of its accounts.")
    accounts: list[str]
    paused: bool
    pending: int
    running: int
    baselined: list[str] = strawberry.field(description="Teams whose first sweep is recorded.")
    last_seen_at: datetime | None = strawberry.field(description="When a runner last called.")
    daily_spending: Spending = batched(of_days, "Of the last 24 hours. SPENT pauses the agent.")
    runners: list[AgentRunner] = batched(_runners, "Those connected in the last few seconds.")


@strawberry.type
class IdleTicket:
    issue: Issue = batched(_issues)
    agent: str
    executable: bool = strawberry.field(description="Whether `enqueueJobs` would queue it.")
    why: str


def job_id(given: str) -> UUID:
    return parse_id(given, "job")


async def job_now(context: Context, id: UUID | None) -> Job:
    return as_type((await context.read(job_reads.by_id, [id])).get(id) if id else None)


async def agents_now(context: Context) -> list[Agent]:
    return as_type(await context.read(job_reads.agents, registry_of(context).policy.agents))
