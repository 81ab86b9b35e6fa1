"""Asks a provider whether it has one item."""

from dataclasses import replace

from ingest.context import Flow
from ingest.errors import ProviderError
from ingest.pipeline.batch import Batch
from ingest.reads.by_id import ById
from model.items.item import Draft
from model.items.keys import Handle, Kind, Reference, ScopeName
from model.sync.scope import in_workspace


async def kind_at_provider(flow: Flow, reference: Reference) -> Kind | None:
    """None if it has no such item. It raises `ProviderError` where the provider does not say."""
    name = ScopeName(reference.key.repo)
    # A stored scope is found by its id, since the key may have one of its former names.
    stored = (await flow.mirror.scopes.near(name)).nearest(name)
    scope = await flow.source.find_scope(stored.name if stored else name)
    if not scope or not in_workspace(reference, scope.workspaces):
        return None
    handle = Handle(key=replace(reference.key, repo=scope.repo))
    trace = await flow.rehearse(
        ById(await flow.mirror.sweeps.begin_read(), [handle], flow.read_size)
    )
    if trace.error:
        raise trace.error
    read: Batch[Draft] = trace.values["translate"]
    if read.aside:
        raise ProviderError(read.aside[0].error)
    return read.items[0].kind if read.items else None
