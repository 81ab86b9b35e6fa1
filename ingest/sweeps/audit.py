"""An audit finds what no listing of changes shows."""

from collections.abc import AsyncIterator

from ingest.context import ConnectionContext
from ingest.sweeps.walker import Walker
from model.items.keys import Handle
from model.sync.run import Feed
from model.sync.scope import Scope


async def audit(context: ConnectionContext, scope: Scope) -> None:
    """Queue the reads. The queue makes them durable, and keeps them behind newer changes."""
    # The reads bring back the notes that still hold.
    await context.mirror.sweeps.clear_notes([scope.id])
    async for handles in to_read(context, scope):
        await context.mirror.queue.add(handles, Feed.AUDIT)


async def to_read(context: ConnectionContext, scope: Scope) -> AsyncIterator[list[Handle]]:
    """Yield the mirrored items, then those that a cold start would read and the mirror lacks."""
    inventory = context.mirror.inventory
    async for handles in inventory.to_audit(scope.id, context.plugin.query_version):
        yield handles
    async for handles in Walker(context, scope).cold_ids():
        yield await inventory.absent(handles)
