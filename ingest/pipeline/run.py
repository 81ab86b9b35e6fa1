"""Runs a batch through a connection's pipeline, and records the run. Every feed does so."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from datetime import datetime
from typing import Any

import structlog

from ingest import metrics
from ingest.context import ConnectionContext
from ingest.dag import runner
from ingest.dag.runner import Trace
from ingest.errors import ProviderError, describe
from ingest.pipeline.batch import Batch, SetAside
from ingest.pipeline.request import ReadRequest
from ingest.pipeline.write_nodes import SaveProgress
from ingest.reads.by_id import ById
from model.errors import DatabaseDown
from model.items.keys import Handle
from model.items.upsert_plan import UpsertPlan
from model.store.db.changes import Change
from model.sync.run import Feed, Run, Step
from model.sync.scope import Scope

log = structlog.get_logger()

_CAUSES = {Feed.WEBHOOK: "a webhook", Feed.SWEEP: "a sweep", Feed.AUDIT: "an audit"}
# Smaller batches fill a table no faster than autovacuum gathers its statistics.
_MANY_NEW = 50
_RECORDED = "The pipeline page shows this run."


class _RolledBack(Exception):
    pass


async def run_batch(
    context: ConnectionContext,
    request: ReadRequest,
    feed: Feed,
    save_progress: SaveProgress,
    repo: str | None = None,
) -> UpsertPlan:
    """Commit the batch together with the feed's progress, or raise and commit nothing."""
    given = _resources(context, request, _CAUSES[feed]) | {
        "feed": feed,
        "save_progress": save_progress,
    }
    trace = await runner.run(context.plugin.pipeline, given, AsyncExitStack())
    await _record(context, request, feed, repo, trace)
    if trace.error:
        trace.error.add_note(_RECORDED)
        raise trace.error
    upserted: UpsertPlan = trace.values["upsert"]
    if len(upserted.new) >= _MANY_NEW:
        await context.mirror.gather_first_statistics()
    return upserted


async def run_and_roll_back(
    context: ConnectionContext,
    handles: Sequence[Handle],
    inspect: Callable[[Change, Trace], Awaitable[None]] | None = None,
) -> Trace:
    """Read these items, and store nothing. `inspect` sees what would have been stored."""

    async def roll_back(trace: Trace) -> None:
        if inspect:
            await inspect(trace.values["change"], trace)
        raise _RolledBack

    request = ById(await context.mirror.sweeps.begin_read(), handles, context.read_size)
    given = _resources(context, request, "a dry run")
    trace = await runner.run(
        context.plugin.pipeline, given, AsyncExitStack(), roll_back, "acknowledge"
    )
    if isinstance(trace.error, _RolledBack):
        trace.error = None
    return trace


async def record_listing(
    context: ConnectionContext,
    feed: Feed,
    scopes: Sequence[Scope],
    began: datetime,
    seconds: float,
    found: int = 0,
    error: str | None = None,
) -> None:
    """Record work that read no item in full, as a run that went no further than `fetch`."""
    metrics.RUNS.labels(context.plugin.provider, feed, "failed" if error else "ok").inc()
    await context.mirror.record(
        Run(
            pipeline=context.plugin.pipeline.name,
            feed=feed,
            repo=scopes[0].repo if len(scopes) == 1 else None,
            started_at=began,
            error=error,
            steps=(Step("fetch", 0, found, seconds * 1000, error),),
            keys=(),
        )
    )


def is_recorded(error: BaseException) -> bool:
    """Say whether the run that raised this error is on record."""
    return _RECORDED in getattr(error, "__notes__", ())


def steps_of(trace: Trace) -> tuple[Step, ...]:
    """Return the run's steps. A set-aside item counts as an error of the node that set it aside."""
    steps = []
    seen: set[SetAside] = set()
    for visit in trace.visits:
        output = trace.values.get(visit.node.name)
        aside = (
            [each for each in output.aside if each not in seen] if isinstance(output, Batch) else []
        )
        seen.update(aside)
        error = describe(visit.error) if visit.error else None
        if aside:
            first = aside[0].handle
            others = f" and {len(aside) - 1} more" if len(aside) > 1 else ""
            error = f"set aside {first.key or first.id_or_key}{others}: {aside[0].error}"
        steps.append(
            Step(visit.node.name, visit.items_in, visit.items_out, visit.seconds * 1000, error)
        )
    return tuple(steps)


def _resources(context: ConnectionContext, request: ReadRequest, cause: str) -> dict[str, Any]:
    return {
        "request": request,
        "cause": cause,
        "source": context.source,
        "settings": context.settings,
        "policy": context.policy,
        "query_version": context.plugin.query_version,
        "leaves_out_backlog": context.plugin.leaves_out_backlog,
        "mirror": context.mirror,
    }


async def _record(
    context: ConnectionContext, request: ReadRequest, feed: Feed, repo: str | None, trace: Trace
) -> None:
    provider = context.plugin.provider
    for visit in trace.visits:
        metrics.NODE_SECONDS.labels(provider, visit.node.name).observe(visit.seconds)
    metrics.RUNS.labels(provider, feed, "failed" if trace.error else "ok").inc()
    if isinstance(trace.error, DatabaseDown):
        return
    if trace.error and not isinstance(trace.error, ProviderError):
        log.error("a run failed", provider=provider.value, exc_info=trace.error)
    fetched = trace.values.get("fetch", Batch())
    handles = [*request.handles, *(each.handle for each in (*fetched.items, *fetched.gone))]
    steps = steps_of(trace)
    first_error = next((step.error for step in steps if step.error), None)
    await context.mirror.record(
        Run(
            pipeline=context.plugin.pipeline.name,
            feed=feed,
            repo=repo,
            started_at=request.began.at,
            error=describe(trace.error) if trace.error else first_error,
            steps=steps,
            keys=tuple(dict.fromkeys(str(handle.key or handle.id_or_key) for handle in handles)),
        )
    )
