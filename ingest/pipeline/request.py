"""A request says what a run is to fetch."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from datetime import datetime

from ingest.pipeline.batch import Batch, Envelope, SetAside
from ingest.source import Source
from model.items.keys import Handle, ScopeName
from model.sync.read import Gone, ReadStart


class ReadRequest(ABC):
    """It asks for items by id, or for the next segment of a walk.

    The first `fetch` reads everything. With a `batch_size`, each one gives only that many items,
    until none is `left`.
    """

    # A read by id is live; a listing may be stale.
    by_id: bool
    handles: Sequence[Handle] = ()
    # If one of these ids or keys is not found, the item was transferred.
    moved: Collection[str] = ()
    # These keys are read only because a link names them.
    on_demand: Collection[str] = ()
    # If this request ends a sweep's walk, this is its scope and its start by the provider's clock.
    completes: tuple[ScopeName, datetime] | None = None

    def __init__(self, began: ReadStart, batch_size: int | None = None) -> None:
        self.began = began
        self.notes: set[str] = set()
        self.left: list[Envelope | Gone | SetAside] = []
        self._batch_size = batch_size

    def __len__(self) -> int:
        return len(self.handles)

    def __bool__(self) -> bool:
        """Stay true even with no handles, as for a segment of a walk."""
        return True

    @abstractmethod
    async def fetch(self, source: Source) -> Batch[Envelope]: ...

    def _next_batch(self) -> Batch[Envelope]:
        batch = self.left[: self._batch_size]
        self.left = self.left[len(batch) :]
        return Batch(
            [each for each in batch if isinstance(each, Envelope)],
            [each for each in batch if isinstance(each, Gone)],
            [each for each in batch if isinstance(each, SetAside)],
        )
