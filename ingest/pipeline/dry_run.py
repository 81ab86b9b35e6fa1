"""Runs one item through its pipeline for a person to watch, and stores nothing."""

import asyncio
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter

from ingest.context import ConnectionContext
from ingest.dag.runner import Trace
from ingest.errors import describe
from ingest.pipeline.batch import Batch, Envelope
from ingest.pipeline.run import run_and_roll_back, steps_of
from model.errors import Refused
from model.items.keys import Handle, Provider
from model.services.teams.attribute import teams_with_reasons
from model.store.db.changes import Change

DRY_RUN_SECONDS = 20

_ANY = TypeAdapter[Any](Any)


@dataclass(frozen=True, slots=True)
class DryRunStep:
    """`input` and `output` are plain JSON values."""

    node: str
    milliseconds: float
    error: str | None
    input: dict[str, Any]
    output: Any


@dataclass(frozen=True, slots=True)
class DryRun:
    pipeline: str
    provider: Provider
    error: str | None
    absence: str | None
    steps: list[DryRunStep]


async def dry_run(context: ConnectionContext, handle: Handle) -> DryRun:
    plugin, teams = context.plugin, []

    # The reasons are looked up here and not in the node, so that a real run pays nothing for them.
    async def find_teams(change: Change, trace: Trace) -> None:
        teams.extend(await teams_with_reasons(change.tx, trace.values["upsert"].accepted))

    try:
        async with asyncio.timeout(DRY_RUN_SECONDS):
            trace = await run_and_roll_back(context, [handle], find_teams)
    except TimeoutError:
        raise Refused(f"{plugin.title} is slow or rate limited; try again later") from None
    steps = []
    for visit, step in zip(trace.visits, steps_of(trace), strict=True):
        given = {name: trace.values[name] for name in plugin.pipeline.needs(visit.node)}
        values = [given or {"request": handle}, trace.values.get(step.node)]
        inputs, output = _ANY.dump_python(values, mode="json", fallback=str)
        if step.node == "attribute" and output:
            output = {"teams": teams} | output
        steps.append(DryRunStep(step.node, step.milliseconds, step.error, inputs, output))
    error = describe(trace.error) if trace.error else None
    absence = _absence(trace.values.get("fetch"), plugin.title)
    return DryRun(plugin.pipeline.name, plugin.provider, error, absence, steps)


def _absence(fetched: Batch[Envelope] | None, title: str) -> str | None:
    """Say why a read that did not fail gave no item."""
    if fetched is None or fetched.items or fetched.aside:
        return None
    if any(each.erase for each in fetched.gone):
        return f"It is confidential at {title}, and so is not mirrored."
    return f"{title} has no such item, or hides it from this credential."
