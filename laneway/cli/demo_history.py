"""Brings the demo's older work into the mirror, and then stores its agents' past runs."""

import asyncio
from collections.abc import Sequence

from fixtures.demo.past.agent_work import AgentWork, Run
from ingest.one_pass import OnePass
from laneway.wiring import Laneway
from model.agents.job import AttemptOutcome, JobCause, JobStatus
from model.services.changes import changing
from model.store.agents import past_runs
from model.store.agents.past_runs import PastPull, PastRun
from model.store.db.database import Store
from model.store.events import event_writes
from model.store.scopes import scopes

_RUNNER = "build-1"


async def fill_history(laneway: Laneway, agent_work: Sequence[AgentWork]) -> None:
    for context in laneway.contexts:
        ids = [scope.id for scope in await context.mirror.scopes.enabled()]
        async with laneway.store.transaction() as tx:
            await scopes.request_backfill(tx, context.connection.id, ids, None, backlog=True)
    await asyncio.gather(*(OnePass(worker).sync() for worker in laneway.workers))
    await store_runs(laneway.store, agent_work)


async def store_runs(store: Store, agent_work: Sequence[AgentWork]) -> None:
    pulls = {work: _pull_of(work) for work in agent_work if work.change.id}
    runs = [_run_of(work, run, pulls.get(work)) for work in agent_work for run in work.runs]
    async with changing(store, "the demo's agents were given a past") as change:
        await past_runs.insert(change, list(pulls.values()), runs)
        change.news = False
        await event_writes.add_runs(change, [run.id for run in runs])


def _pull_of(work: AgentWork) -> PastPull:
    return PastPull(
        ticket=work.ticket.key,
        key=work.github.key_of(work.change.id),
        agent=work.agent.name,
        pushed_at=work.runs[-1].ended_at,
    )


def _run_of(work: AgentWork, run: Run, pull: PastPull | None) -> PastRun:
    return PastRun(
        ticket=work.ticket.key,
        agent=work.agent.name,
        runner=_RUNNER,
        cause=JobCause(run.cause),
        status=JobStatus.BLOCKED if run.blocked else JobStatus.DONE,
        outcome=AttemptOutcome.BLOCKED if run.blocked else AttemptOutcome.REVIEW,
        started_at=run.started_at,
        ended_at=run.ended_at,
        summary=None if run.blocked else run.text,
        error=run.text if run.blocked else None,
        cost_usd=run.cost_usd,
        pull_id=pull.id if pull else None,
    )
