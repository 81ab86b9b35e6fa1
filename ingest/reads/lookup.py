"""Says whether a connection has an item that a person names, and has it read."""

import asyncio
from dataclasses import replace

from ingest.context import ConnectionContext
from ingest.errors import ProviderError, TimedOut
from ingest.pipeline.batch import Batch
from ingest.pipeline.run import run_and_roll_back
from model.items.item import ItemSnapshot
from model.items.keys import Handle, Kind, Reference, ScopeName
from model.sync.run import Feed
from model.sync.scope import in_workspace

CHECK_SECONDS = 10


class ItemLookup:
    def __init__(self, context: ConnectionContext) -> None:
        self._context = context
        self._mirror = context.mirror

    def could_have(self, reference: Reference) -> bool:
        """Judge by the reference's shape and host alone."""
        is_here = reference.host in ("", self._mirror.connection.host)
        return is_here and reference.key.sigil in self._context.plugin.sigils

    async def covers(self, reference: Reference) -> bool:
        """Say whether the item would be in an enabled scope."""
        if not self.could_have(reference):
            return False
        scope = await self._mirror.scopes.nearest(ScopeName(reference.key.repo))
        return bool(scope and scope.enabled and in_workspace(reference, scope.workspaces))

    async def resync(self, handle: Handle) -> None:
        """Queue a read. Unlike a delivery, a person's request needs no admission."""
        await self._mirror.queue.add([handle], Feed.WEBHOOK)

    async def kind_at_provider(self, reference: Reference) -> Kind | None:
        """Read the item live, in a mirrored scope or not, and store nothing.

        Return None if it is not there. `ProviderError` means that the provider did not say.
        """
        try:
            async with asyncio.timeout(CHECK_SECONDS):
                return await self._read_kind(reference)
        except TimeoutError:
            raise TimedOut("it is slow or rate limited; try again later") from None

    async def _read_kind(self, reference: Reference) -> Kind | None:
        name = ScopeName(reference.key.repo)
        # A stored scope is found by its id, since the key may have one of its former names.
        stored = await self._mirror.scopes.nearest(name)
        scope = await self._context.source.find_scope(stored.name if stored else name)
        if not scope or not in_workspace(reference, scope.workspaces):
            return None
        trace = await run_and_roll_back(
            self._context, [Handle(key=replace(reference.key, repo=scope.repo))]
        )
        if trace.error:
            raise trace.error
        read: Batch[ItemSnapshot] = trace.values["translate"]
        if read.aside:
            raise ProviderError(read.aside[0].error)
        return read.items[0].kind if read.items else None
