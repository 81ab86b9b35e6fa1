"""One connection's pipeline, bound to its client and its storage. Every feed runs through it."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import structlog

from ingest import metrics
from ingest.dag import runner
from ingest.dag.runner import Trace
from ingest.errors import ProviderError
from ingest.pipeline.batch import Batch, SetAside, describe
from ingest.pipeline.request import Request
from ingest.plugin import ConnectionSettings, Plugin
from ingest.policy import Policy
from ingest.ports import Mirror, Writer
from ingest.source import Source
from ingest.transport.batch_size import BatchSize
from ingest.transport.rate_gate import RateGate
from model.errors import DatabaseDown
from model.sync.run import Feed, Run, Step
from model.sync.scope import Scope

log = structlog.get_logger()

_CAUSE = {Feed.WEBHOOK: "a webhook", Feed.SWEEP: "a sweep", Feed.AUDIT: "an audit"}

_RECORDED = "The pipeline page shows this run."

Finish = Callable[[Writer, Trace], Awaitable[None]]


class _RolledBack(Exception):
    pass


@dataclass(frozen=True)
class ConnectionContext:
    plugin: Plugin[Any]
    settings: ConnectionSettings
    policy: Policy
    source: Source
    gate: RateGate
    mirror: Mirror
    page_size: BatchSize
    read_size: BatchSize

    async def run(
        self, request: Request, feed: Feed, finish: Finish, repo: str | None = None
    ) -> Trace:
        """Commit the batch together with what `finish` writes, or raise and commit nothing."""

        async def conclude(trace: Trace) -> None:
            store: Writer = trace.values["store"]
            await finish(store, trace)
            aside = set_aside_in(trace)
            asked = {handle.id_or_key for handle in request.handles}
            again = [*trace.values["upsert"].read_again, *trace.values["link_prs"].read_again]
            again += [each.handle for id_or_key, each in aside.items() if id_or_key not in asked]
            await store.enqueue(again, feed)
            errors = {id_or_key: each.error for id_or_key, each in aside.items()}
            await store.set_aside(errors, self.policy.backoff)

        trace = await self._execute(request, _CAUSE[feed], conclude)
        await self._record(request, feed, repo, trace)
        if trace.error:
            trace.error.add_note(_RECORDED)
            raise trace.error
        return trace

    async def rehearse(self, request: Request, look: Finish | None = None) -> Trace:
        """A whole run that is rolled back. `look` sees what it would have stored."""

        async def roll_back(trace: Trace) -> None:
            if look:
                await look(trace.values["store"], trace)
            raise _RolledBack

        trace = await self._execute(request, "a dry run", roll_back)
        if isinstance(trace.error, _RolledBack):
            trace.error = None
        return trace

    async def record_asking(
        self,
        feed: Feed,
        scopes: Sequence[Scope],
        began: datetime,
        seconds: float,
        found: int = 0,
        error: str | None = None,
    ) -> None:
        """Record, as a run that went no further than `fetch`, work that read no item in full."""
        metrics.RUNS.labels(self.plugin.provider, feed, "failed" if error else "ok").inc()
        await self.mirror.record(
            Run(
                pipeline=self.plugin.pipeline.name,
                feed=feed,
                repo=scopes[0].repo if len(scopes) == 1 else None,
                started_at=began,
                error=error,
                steps=(Step("fetch", 0, found, seconds * 1000, error),),
                keys=(),
            )
        )

    def has_recorded(self, error: BaseException) -> bool:
        """Whether a run that raised it is on record."""
        return _RECORDED in getattr(error, "__notes__", ())

    async def _execute(
        self, request: Request, cause: str, finish: Callable[[Trace], Awaitable[None]]
    ) -> Trace:
        given = {
            "request": request,
            "source": self.source,
            "settings": self.settings,
            "policy": self.policy,
            "query_version": self.plugin.query_version,
        }
        return await runner.run(self.plugin.pipeline, given, self.mirror.writing(cause), finish)

    async def _record(self, request: Request, feed: Feed, repo: str | None, trace: Trace) -> None:
        provider = self.plugin.provider
        for visit in trace.visits:
            metrics.NODE_SECONDS.labels(provider, visit.node.name).observe(visit.seconds)
        metrics.RUNS.labels(provider, feed, "failed" if trace.error else "ok").inc()
        if isinstance(trace.error, DatabaseDown):
            return
        if trace.error and not isinstance(trace.error, ProviderError):
            log.error("a run failed", provider=provider.value, exc_info=trace.error)
        fetched = trace.values.get("fetch", Batch())
        handles = [*request.handles, *(each.handle for each in (*fetched.items, *fetched.gone))]
        keys = dict.fromkeys(str(handle.key or handle.id_or_key) for handle in handles)
        steps = steps_of(trace)
        await self.mirror.record(
            Run(
                pipeline=self.plugin.pipeline.name,
                feed=feed,
                repo=repo,
                started_at=request.began.at,
                error=describe(trace.error)
                if trace.error
                else next((step.error for step in steps if step.error), None),
                steps=steps,
                keys=tuple(keys),
            )
        )


def set_aside_in(trace: Trace) -> dict[str, SetAside]:
    """By token."""
    batches = (value for value in trace.values.values() if isinstance(value, Batch))
    return {each.handle.id_or_key: each for batch in batches for each in batch.aside}


def steps_of(trace: Trace) -> tuple[Step, ...]:
    """An item that was set aside is an error of the node that did so."""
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
