"""A request says what a run is to fetch."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from datetime import datetime

from ingest.pipeline.batch import Batch, Envelope
from ingest.source import Source
from model.items.keys import Handle, ScopeName
from model.sync.read import ReadStart


class Request(ABC):
    """It asks for items by id, or for the next segment of a walk."""

    # A read by id is live; a listing may be stale.
    by_id: bool
    handles: Sequence[Handle] = ()
    # If one of these ids or keys is not found, the item was transferred.
    moved: Collection[str] = ()
    # These keys are read only because a link names them.
    on_demand: Collection[str] = ()
    # If this request ends a sweep's walk, this is its scope and its start by the provider's clock.
    completes: tuple[ScopeName, datetime] | None = None

    def __init__(self, began: ReadStart) -> None:
        self.began = began
        self.notes: set[str] = set()

    def __len__(self) -> int:
        return len(self.handles)

    def __bool__(self) -> bool:
        """Stay true even with no handles, as for a segment of a walk."""
        return True

    @abstractmethod
    async def fetch(self, source: Source) -> Batch[Envelope]: ...
