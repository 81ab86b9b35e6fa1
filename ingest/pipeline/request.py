"""What a run is asked to fetch."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from datetime import datetime

from ingest.pipeline.batch import Batch, Envelope
from ingest.source import Source
from model.items.keys import Handle, ScopeName
from model.sync.read import ReadStart


class Request(ABC):
    """Items to read by id, or the next segment of a walk."""

    # A read by id is live; a listing may be stale.
    by_id: bool
    handles: Sequence[Handle] = ()
    # The tokens for which a miss means a transfer.
    moved: Collection[str] = ()
    # The keys that are read only because a link names them.
    on_demand: Collection[str] = ()
    # Where this ends a sweep's walk: its scope, and when it began by the provider's clock.
    completes: tuple[ScopeName, datetime] | None = None

    def __init__(self, began: ReadStart) -> None:
        self.began = began
        self.notes: set[str] = set()

    def __len__(self) -> int:
        return len(self.handles)

    def __bool__(self) -> bool:
        """A segment has no handles, and is a request all the same."""
        return True

    @abstractmethod
    async def fetch(self, source: Source) -> Batch[Envelope]: ...
