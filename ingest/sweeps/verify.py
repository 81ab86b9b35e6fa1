"""Compares the mirror with the provider as an audit would, and changes nothing."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ingest.context import ConnectionContext
from ingest.dag.runner import Trace
from ingest.pipeline.batch import set_aside_in
from ingest.pipeline.run import run_and_roll_back
from ingest.sweeps import audit
from model.chunks import chunks
from model.items.keys import Handle
from model.store.db.changes import Change
from model.sync.scope import Scope

Content = dict[str, Any]


@dataclass(frozen=True, slots=True, order=True)
class Difference:
    """The mirror lacks a `missing` item, and shows an `extra` one that the provider does not."""

    key: str
    kind: Literal["missing", "extra", "different"]
    detail: str = ""


async def differences(
    context: ConnectionContext, scope: Scope
) -> AsyncIterator[tuple[int, list[Difference]]]:
    """Yield, for each batch, how many items were compared and how they differ."""
    async for handles in audit.to_read(context, scope):
        for batch in chunks(handles, context.source.read_size):
            yield len(batch), await _compare(context, batch)


async def _compare(context: ConnectionContext, handles: Sequence[Handle]) -> list[Difference]:
    ids = [handle.id_or_key for handle in handles]
    after: dict[str, Content] = {}

    async def read_after(change: Change, _: Trace) -> None:
        after.update(await context.mirror.items(change).contents(ids))

    async with context.mirror.changing("a dry run") as change:
        before = await context.mirror.items(change).contents(ids)
    trace = await run_and_roll_back(context, handles, read_after)
    if trace.error:
        raise trace.error
    unreadable = [
        Difference(str(each.handle.key or id_or_key), "different", each.error)
        for id_or_key, each in set_aside_in(trace.values).items()
    ]
    return unreadable + [
        found for id in ids if (found := _difference(before.get(id), after.get(id)))
    ]


def _shown(content: Content | None) -> Content | None:
    return content if content and content["presence"] == "PRESENT" and content["scope_id"] else None


def _difference(stored: Content | None, live: Content | None) -> Difference | None:
    before, after = _shown(stored), _shown(live)
    if before and after:
        names = [name.replace("_", " ") for name in sorted(after) if before[name] != after[name]]
        return Difference(before["key"], "different", ", ".join(names)) if names else None
    if before:
        return Difference(before["key"], "extra")
    return Difference(after["key"], "missing") if after else None
