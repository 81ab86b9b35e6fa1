"""Lets operators watch and steer the agents' queue."""

from collections.abc import AsyncGenerator
from dataclasses import replace
from typing import Any
from uuid import UUID

import strawberry

from api.context import Context, Info
from api.schema import refs
from api.schema.agents.jobs import Agent, IdleTicket, Job, agents_now, job_id, job_now
from api.schema.agents.registry import registry_of
from api.schema.fields import REFUSAL, ROLE, as_type, page_size
from api.schema.filters import MOST_VALUES, ItemFilter, selection_of
from api.schema.outbox import entries
from api.schema.pagination import IssueConnection, connection
from model.access.roles import Role
from model.agents.agent import HOW_TO_ADD_AGENTS
from model.agents.job import JobStatus
from model.agents.waiting import still_waits
from model.board.card import IssueState
from model.errors import Refused
from model.items.keys import Kind
from model.services.agents import activity, operator_actions
from model.services.agents.operator_actions import EnqueueResult
from model.store.agents import job_facts, job_reads, jobs
from model.store.board import listings
from model.store.board.listings import Listing
from model.tickets.ticket import WAITING_USER

_OPEN = tuple(state for state in IssueState if state not in (IssueState.DONE, IssueState.ARCHIVED))


@strawberry.type
class Query:
    @strawberry.field
    async def agents(self, info: Info) -> list[Agent]:
        return await agents_now(info.context)

    @strawberry.field(
        description="Running jobs, then pending ones in the order in which they would run, then"
        " finished ones, newest first."
    )
    async def jobs(
        self,
        info: Info,
        statuses: list[JobStatus] | None = None,
        first: int = 50,
        agent: str | None = None,
        ref: str | None = None,
    ) -> list[Job]:
        context = info.context
        name = None if agent is None else registry_of(context).policy.named(agent).name
        ids = None if ref is None else [i["id"] for i in (await refs.named(context, ref)).items]
        return as_type(
            await context.read(job_reads.listed, statuses, name, ids, page_size(first, info))
        )

    @strawberry.field
    async def job(self, info: Info, id: strawberry.ID) -> Job | None:
        return await job_now(info.context, job_id(id))

    @strawberry.field(
        description="Open issues labelled waiting:user, whoever is assigned, and those that an"
        " agent blocked and that nobody has moved or reassigned since."
    )
    async def waiting_on_user(
        self,
        info: Info,
        filter: ItemFilter | None = None,
        first: int = 50,
        after: str | None = None,
    ) -> IssueConnection:
        selection = await selection_of(info.context, filter, Kind.ISSUE)
        wanted = (*selection.wanted, ("labels", frozenset({WAITING_USER})))
        labelled = Listing(replace(selection, wanted=wanted), _OPEN)
        # Each half is found by an index, which one condition for both could not use.
        ids = await info.context.read(listings.ids_in, labelled) + await still_blocked(info.context)
        listing = Listing(selection.narrowed("card.item_id = ANY({}::uuid[])", ids), _OPEN)
        return as_type(await connection(info, listing, first, after))

    @strawberry.field(description="Agents' open tickets that have no open job, and why not.")
    async def idle_tickets(
        self, info: Info, agent: str | None = None, first: int = 50
    ) -> list[IdleTicket]:
        names = [each.name for each in registry_of(info.context).named_or_all(agent)]
        return as_type(await info.context.read(job_reads.idle, names, None, page_size(first, info)))


@strawberry.type
class AgentActivity(Query, entries.Query):
    pass


@strawberry.type
class Subscription:
    @strawberry.subscription(
        description="At once, then whenever a job, its output, a write-back or a card changes."
    )
    async def agent_activity(self, info: Info) -> AsyncGenerator[AgentActivity, None]:
        seen = None
        while True:
            seen = await activity.next_fingerprint(info.context.store, seen)
            yield AgentActivity()


@strawberry.type
class Enqueued:
    identifier: str
    job: Job | None = strawberry.field(description="New, or already open.")
    why: str | None = strawberry.field(description="Why it has no job.")


def _why_none_queued(results: list[dict[str, Any]]) -> str | None:
    if any(each["job"] for each in results):
        return None
    return str(results[0]["why"]) if results else "there was no ticket to queue"


@strawberry.type
class Mutation:
    @strawberry.mutation(
        description="Queues executable tickets that have no job: those named, or `all`.",
        metadata={ROLE: (Role.AGENT, Role.MEMBER), REFUSAL: _why_none_queued},
    )
    async def enqueue_jobs(
        self, info: Info, refs: list[str] | None = None, all: bool = False, agent: str | None = None
    ) -> list[Enqueued]:
        if bool(refs) == all:
            raise Refused("name the tickets, or ask for all of them, but not both")
        results = await _enqueue(info.context, refs or [], agent)
        found = await info.context.read(job_reads.by_id, [r.job_id for r in results if r.job_id])
        enqueued: list[Any] = [
            {"identifier": r.identifier, "job": r.job_id and found.get(r.job_id), "why": r.why}
            for r in results
        ]
        return enqueued

    @strawberry.mutation(description="Detection goes on and runs finish; nothing is claimed.")
    async def pause_dispatch(self, info: Info, agent: str | None = None) -> list[Agent]:
        return await _set_paused(info.context, agent, True)

    @strawberry.mutation
    async def resume_dispatch(self, info: Info, agent: str | None = None) -> list[Agent]:
        return await _set_paused(info.context, agent, False)

    @strawberry.mutation(
        description="Stops its command, and writes nothing more to the tracker.",
        metadata={ROLE: Role.MEMBER},
    )
    async def cancel_job(self, info: Info, id: strawberry.ID) -> Job:
        await operator_actions.cancel(info.context.store, job_id(id))
        return await job_now(info.context, job_id(id))

    @strawberry.mutation(
        description="A new job for a blocked or cancelled one's ticket; of a pending one, it ends"
        " the backoff. It is refused, with the reason, where the ticket would not run.",
        metadata={ROLE: Role.MEMBER},
    )
    async def requeue_job(self, info: Info, id: strawberry.ID) -> Job:
        context = info.context
        return await job_now(
            context, await operator_actions.requeue(registry_of(context), job_id(id))
        )


async def still_blocked(context: Context) -> list[UUID]:
    blocked, policy = await context.read(job_facts.blocked_tickets), registry_of(context).policy
    return [id for id, ticket in blocked.items() if still_waits(ticket, policy)]


async def _enqueue(context: Context, texts: list[str], agent: str | None) -> list[EnqueueResult]:
    registry = registry_of(context)
    if not (agents := registry.named_or_all(agent)):
        raise Refused(f"this server has no agents; {HOW_TO_ADD_AGENTS}")
    if len(texts) > MOST_VALUES:
        raise Refused(f"name at most {MOST_VALUES} tickets at once")
    ids, unknown = [] if texts else await context.read(job_reads.assigned, agents), []
    for text in texts:
        try:
            ids.append((await refs.named(context, text)).required(Kind.ISSUE)["id"])
        except Refused as refusal:
            unknown.append(EnqueueResult(text.strip()[:200], why=str(refusal)))
    return [*await operator_actions.enqueue(registry, agents, ids), *unknown]


async def _set_paused(context: Context, agent: str | None, paused: bool) -> list[Agent]:
    names = [each.name for each in registry_of(context).named_or_all(agent)]
    await jobs.set_paused(context.store, names, paused)
    return await agents_now(context)
