"""Reads named items live, by id or by key."""

from collections.abc import Collection, Sequence

from ingest.pipeline.batch import Batch, Envelope
from ingest.pipeline.request import ReadRequest
from ingest.source import Reading, Source
from ingest.sweeps.identify import ScopeFinder
from ingest.transport.batch_size import BatchSize
from model.items.keys import Handle
from model.sync.read import Gone, ReadStart


class ById(ReadRequest):
    by_id = True

    def __init__(
        self,
        began: ReadStart,
        handles: Sequence[Handle],
        size: BatchSize,
        moved: Collection[str] = (),
        on_demand: Collection[str] = (),
        batch_size: int | None = None,
    ) -> None:
        super().__init__(began, batch_size)
        self.handles = handles
        self._size = size
        self.moved = moved
        self.on_demand = on_demand

    async def fetch(self, source: Source) -> Batch[Envelope]:
        if not self.left:
            await self._read(source)
        return self._next_batch()

    async def _read(self, source: Source) -> None:
        reading = Reading.joined(await self._size.split(self.handles, source.read))
        self.notes.update(reading.notes)
        # One item can have been asked for by its id and by its key.
        items = {envelope.handle.id_or_key: envelope for envelope in reading.items}
        self.left = [*items.values(), *await _confirmed(source, reading.gone), *reading.aside]


async def _confirmed(source: Source, gone: Sequence[Gone]) -> list[Gone]:
    """Drop deletions in scopes that the credential cannot read: hidden items look deleted too."""
    scopes = {each.handle.scope for each in gone if not each.erase}
    named = {scope for scope in scopes if scope.repo}
    if scopes - named:
        await source.whoami()
    await (finder := ScopeFinder(source)).load(named)
    unreadable = {scope for scope in named if not await finder.find(scope)}
    return [each for each in gone if each.erase or each.handle.scope not in unreadable]
