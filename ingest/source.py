"""Declares what the feeds need from a provider's client."""

from collections.abc import AsyncIterator, Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Protocol, runtime_checkable

from yarl import URL

from ingest.advice import Advice
from ingest.pipeline.batch import Envelope, SetAside
from ingest.tracker import TicketReader, Writer
from model.items.item import Person
from model.items.keys import Handle, ScopeName
from model.sync.read import Gone
from model.sync.sweep import ChangedItem, OpenPulls
from model.sync.walk import Position, Window
from model.teams.catalog import Catalog


@dataclass(frozen=True, slots=True, kw_only=True)
class Reading:
    """A reading holds whole items, with their nested lists paged to the end.

    `notes` say why an optional part is unknown, and are shown on the scope.
    """

    items: Sequence[Envelope] = ()
    gone: Sequence[Gone] = ()
    aside: Sequence[SetAside] = ()
    notes: Sequence[str] = ()

    @staticmethod
    def joined(readings: Sequence["Reading"]) -> "Reading":
        return Reading(
            items=[item for each in readings for item in each.items],
            gone=[gone for each in readings for gone in each.gone],
            aside=[aside for each in readings for aside in each.aside],
            notes=sorted({note for each in readings for note in each.notes}),
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Page(Reading):
    """A page of a listing reports `more` and `cursor` as they came: the walk judges them.

    `handles` name items to read by id. `as_of` is the reply's `as_of`. `reached` is the update time
    of the page's last row.
    """

    as_of: datetime
    more: bool
    cursor: str | None = None
    reached: datetime | None = None
    handles: Sequence[Handle] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Changes:
    """This lists what changed in many scopes. `as_of` is the earliest of the replies' own.

    `to_walk` are the scopes that it does not cover, as where too much has changed. An edit that
    comes within `blind_for` of the last may leave an item's update time as it was.
    """

    as_of: datetime
    items: Sequence[ChangedItem] = ()
    to_walk: Collection[ScopeName] = ()
    blind_for: timedelta = timedelta()

    @staticmethod
    def joined(parts: Sequence["Changes"]) -> "Changes":
        return Changes(
            as_of=min(each.as_of for each in parts),
            items=[item for each in parts for item in each.items],
            to_walk=[scope for each in parts for scope in each.to_walk],
            blind_for=max(each.blind_for for each in parts),
        )


# A longer list of changes is given up for walks, which can be resumed as a list cannot.
MOST_CHANGES = 1000


class Source(Protocol):
    """A source is one connection's client. It raises only the errors of `ingest.errors`.

    The caller halves a page or an id list on `TooHeavy`.
    """

    page_size: int
    read_size: int
    ticket_reader: TicketReader
    writer: Writer

    async def whoami(self) -> str:
        """Return the account that the credential acts as."""
        ...

    async def own_account(self) -> Person | None:
        """Return the person whose credential this is, or None if it is an app's or a bot's."""
        ...

    async def find_scope(self, scope: ScopeName) -> ScopeName | None:
        """Return the scope's current name and id, looking by id if that is known, else by name.

        Return None only where a credential that is known to be good cannot see it.
        """
        ...

    async def find_scopes(self, scopes: Sequence[ScopeName]) -> Sequence[ScopeName]:
        """Return the scopes that can be found in bulk, by id or current name, in any order.

        Others may come too. The caller asks `find_scope` for the rest.
        """
        ...

    async def changes(self, scopes: Sequence[ScopeName], since: datetime) -> Changes:
        """List the items of these identified scopes that a walk from `since` would take."""
        ...

    async def scopes_under(self, owner: str) -> Sequence[ScopeName]:
        """Return every scope that `owner/*` stands for: none that is archived."""
        ...

    async def visible_scopes(self) -> Sequence[ScopeName]:
        """Return the scopes to offer the credential's owner: none that is archived.

        It may read others too, such as strangers' public repositories.
        """
        ...

    def listings(self, window: Window) -> Sequence[str]:
        """Name the lists that a walk with this window goes through."""
        ...

    async def page(
        self, scope: ScopeName, listing: str, window: Window, position: Position, size: int
    ) -> Page:
        """Read the page after `position` in an identified scope. `size` may shrink on the way."""
        ...

    async def read(self, handles: Sequence[Handle]) -> Reading:
        """Read up to `read_size` items, live and in bulk: by id where there is one, else by key.

        A mirrored item's handle has all three parts. Each handle is answered by an item, or comes
        back unchanged in `gone` or `aside`. It reads the same fields as `page`.
        """
        ...

    async def vanished(self, handles: Sequence[Handle], since: datetime) -> list[Handle]:
        """Return the mirrored items that may be gone or moved, reading none in full.

        Each is open, or was updated after `since`.
        """
        ...

    async def catalog(self, scopes: Sequence[ScopeName]) -> Catalog:
        """Read the teams around these identified scopes. A forbidden part is left unknown."""
        ...


@runtime_checkable
class Advisor(Protocol):
    """An advisor is a source that can check its own set-up."""

    async def advice(self, scopes: Sequence[ScopeName], webhook_url: URL) -> list[Advice]:
        """Check the set-up for deliveries to `webhook_url`; if relative, only its path counts."""
        ...


@runtime_checkable
class Forge(Protocol):
    """A forge is a source with pull requests, which can change without a new update time."""

    def changed_pulls(self, parts: OpenPulls) -> AsyncIterator[list[Handle]]:
        """Yield the pull requests whose head, checks, reviews, threads or blocker may differ."""
        ...
