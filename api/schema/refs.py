"""Finds the item that someone means by an id, a key or a URL."""

from contextlib import suppress
from dataclasses import dataclass
from uuid import UUID

from api.context import Context
from ingest.connector import Connector
from model.errors import Refused
from model.items.keys import Handle, Key, Kind, Reference
from model.items.references import ItemUrls, parse_key
from model.store.board import listings
from model.store.db.transaction import Row, Transaction
from model.store.items import lookup
from model.store.items.lookup import reference_in
from model.store.sync import runs

_NOUN = {Kind.ISSUE: "issue", Kind.PULL_REQUEST: "pull request", None: "item"}


@dataclass(frozen=True, slots=True)
class Named:
    """`reference` is None for an unknown id. Several `items` mean an ambiguous key."""

    text: str
    reference: Reference | None
    items: list[Row]

    def one(self, kind: Kind | None = None) -> Row | None:
        found = [item for item in self.items if kind in (None, item["kind"])]
        if len(found) > 1:
            urls = " or ".join(sorted(item["url"] for item in found))
            raise Refused(f"{self.text} is ambiguous; give its URL: {urls}")
        return found[0] if found else None

    def required(self, kind: Kind | None = None) -> Row:
        if item := self.one(kind):
            return item
        noun = _NOUN[kind]
        if self.items:
            key = self.items[0]["key"]
            if kind is Kind.ISSUE:
                raise Refused(f"{key} is a pull request, not an issue")
            raise Refused(f"{key} is an issue, not a pull request")
        if not self.reference:
            raise Refused(f"that {noun} is not mirrored; its scope may have been removed")
        raise Refused(f"no {noun} {self.text} is mirrored; search the board for it to see why")


async def named(context: Context, text: str) -> Named:
    return await context.read(named_in, context.store.urls, text)


async def named_in(tx: Transaction, urls: ItemUrls, text: str) -> Named:
    text = text.strip()
    with suppress(ValueError):
        found = list((await listings.by_id(tx, [UUID(text)])).values())
        return Named(text, _reference_to(found[0]) if found else None, found)
    if not (reference := await reference_in(tx, urls, text)):
        raise Refused(
            f"{text[:100]!r} names no item; write a key such as RIG-7, acme/web#7 or"
            " group/project!7, or paste its URL"
        )
    found = list((await listings.by_id(tx, await lookup.find(tx, reference))).values())
    return Named(text, reference, found)


async def id_of(context: Context, text: str, kind: Kind) -> UUID:
    id: UUID = (await named(context, text)).required(kind)["id"]
    return id


async def reread(context: Context, id: UUID) -> Row:
    return (await context.read(listings.by_id, [id]))[id]


async def recorded_names(tx: Transaction, wanted: Named) -> list[str]:
    """Return every name under which runs, deliveries and the queue may have recorded the item."""
    names = await runs.names(tx, [item["id"] for item in wanted.items])
    reference = wanted.reference
    # Unless an item is mirrored under it, a URL that names a workspace may be another company's.
    return [*names, str(reference.key)] if reference and not reference.workspace else names


async def readers(context: Context, text: str) -> list[tuple[Connector, Handle]]:
    """Return the connectors that can read this item, each with the handle to ask by."""
    wanted = await named(context, text)
    found = []
    if (item := wanted.one()) and (origin := await context.read(runs.origin, item["id"])):
        connectors = [
            each for each in context.connectors if each.connection.id == origin["connection_id"]
        ]
        found = [(connector, lookup.handle_of(origin)) for connector in connectors]
    elif reference := wanted.reference:
        found = [
            (each, Handle(key=reference.key))
            for each in context.connectors
            if await each.items.covers(reference)
        ]
    if not found:
        raise Refused(f"{wanted.text} is in no enabled scope of a connected provider")
    return found


def _reference_to(item: Row) -> Reference:
    return Reference(parse_key(item["key"]) or Key(item["repo"], "#", item["number"]), item["host"])
