"""The audit: finds what no listing of changes shows."""

from collections.abc import AsyncIterator

from ingest.context import Flow
from ingest.sweeps.walker import Walker
from model.items.keys import Handle
from model.sync.run import Feed
from model.sync.scope import Scope


async def audit(flow: Flow, scope: Scope) -> None:
    """Queue the reads. The queue makes them durable, and keeps them behind newer changes."""
    # The reads bring back the notes that still hold.
    await flow.mirror.sweeps.clear_notes([scope.id])
    async for handles in to_read(flow, scope):
        await flow.mirror.queue.add(handles, Feed.AUDIT)


async def to_read(flow: Flow, scope: Scope) -> AsyncIterator[list[Handle]]:
    """What is mirrored; then what a cold start would take, and the mirror does not show."""
    inventory = flow.mirror.inventory
    async for handles in inventory.to_audit(scope.id, flow.plugin.selection):
        yield handles
    async for handles in Walker(flow, scope).cold_ids():
        yield await inventory.absent(handles)
