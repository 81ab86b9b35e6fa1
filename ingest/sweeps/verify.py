"""The audit's comparison, with nothing changed."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ingest.context import ConnectionContext, set_aside_in
from ingest.dag.runner import Trace
from ingest.ports import Writer
from ingest.reads.by_id import ById
from ingest.sweeps import audit
from ingest.transport.batch_size import in_parts
from model.items.keys import Handle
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
    """For each batch, how many items were compared and how they differ."""
    async for handles in audit.to_read(context, scope):
        for batch in in_parts(handles, context.source.read_size):
            yield len(batch), await _compare(context, batch)


async def _compare(context: ConnectionContext, handles: Sequence[Handle]) -> list[Difference]:
    ids = [handle.id_or_key for handle in handles]
    after: dict[str, Content] = {}

    async def look(store: Writer, _: Trace) -> None:
        after.update(await store.items.contents(ids))

    async with context.mirror.writing("a dry run") as store:
        before = await store.items.contents(ids)
    request = ById(await context.mirror.sweeps.begin_read(), handles, context.read_size)
    trace = await context.rehearse(request, look)
    if trace.error:
        raise trace.error
    unreadable = [
        Difference(str(each.handle.key or id_or_key), "different", each.error)
        for id_or_key, each in set_aside_in(trace).items()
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
