"""Defines what flows along a pipeline's edges."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Generic, Protocol, TypeVar

from ingest.errors import describe
from model.items.item import AgentClaim, ItemSnapshot
from model.items.keys import Handle
from model.items.words import LONG_TEXT
from model.links.link import StatedLink
from model.sync.read import Gone

FEW_ITEMS = 10


@dataclass(frozen=True, slots=True)
class Envelope:
    """An envelope is one item as read: its Markdown `body`, and the provider's `raw` reply.

    Building one must not fail on an odd reply: leave that to `translate`, which sets it aside.
    """

    handle: Handle
    updated_at: datetime | None
    body: str
    raw: dict[str, Any]
    agent: AgentClaim | None = None


@dataclass(frozen=True, slots=True)
class SetAside:
    """This item failed by itself. It is queued and read again with backoff."""

    handle: Handle
    error: str


@dataclass(frozen=True, slots=True)
class StatedLinks:
    """These are all the links of one origin that an item states. The list may be empty."""

    handle: Handle
    links: Sequence[StatedLink]


class HasHandle(Protocol):
    @property
    def handle(self) -> Handle: ...


T = TypeVar("T", bound=HasHandle)
U = TypeVar("U", bound=HasHandle)


@dataclass(frozen=True)
class Batch(Generic[T]):
    items: Sequence[T] = ()
    gone: Sequence[Gone] = ()
    aside: Sequence[SetAside] = ()

    def __len__(self) -> int:
        return len(self.items) + len(self.gone)

    @property
    def is_large(self) -> bool:
        bodies = (each.body for each in self.items if isinstance(each, Envelope | ItemSnapshot))
        return len(self.items) > FEW_ITEMS or sum(map(len, bodies)) > LONG_TEXT

    def map(self, convert: Callable[[T], U]) -> "Batch[U]":
        """Convert each item, and set aside any that fails."""
        items, aside = [], list(self.aside)
        for item in self.items:
            try:
                items.append(convert(item))
            except Exception as error:
                aside.append(SetAside(item.handle, describe(error)))
        return Batch(items, self.gone, aside)


def set_aside_in(values: Mapping[str, Any]) -> dict[str, SetAside]:
    """Return the items that any of these nodes' outputs has set aside, by id or key."""
    batches = (value for value in values.values() if isinstance(value, Batch))
    return {each.handle.id_or_key: each for batch in batches for each in batch.aside}
