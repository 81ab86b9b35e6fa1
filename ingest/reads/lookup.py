"""Asks a provider whether it has one item."""

from dataclasses import replace

from ingest.context import ConnectionContext
from ingest.errors import ProviderError
from ingest.pipeline.batch import Batch
from ingest.reads.by_id import ById
from model.items.item import ItemSnapshot
from model.items.keys import Handle, Kind, Reference, ScopeName
from model.sync.scope import in_workspace


async def kind_at_provider(context: ConnectionContext, reference: Reference) -> Kind | None:
    """None if it has no such item. It raises `ProviderError` where the provider does not say."""
    name = ScopeName(reference.key.repo)
    # A stored scope is found by its id, since the key may have one of its former names.
    stored = (await context.mirror.scopes.near(name)).nearest(name)
    scope = await context.source.find_scope(stored.name if stored else name)
    if not scope or not in_workspace(reference, scope.workspaces):
        return None
    handle = Handle(key=replace(reference.key, repo=scope.repo))
    trace = await context.rehearse(
        ById(await context.mirror.sweeps.begin_read(), [handle], context.read_size)
    )
    if trace.error:
        raise trace.error
    read: Batch[ItemSnapshot] = trace.values["translate"]
    if read.aside:
        raise ProviderError(read.aside[0].error)
    return read.items[0].kind if read.items else None
