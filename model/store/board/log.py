"""Reads the change log: how the cards differ from what they were at some revision."""

from collections import Counter
from collections.abc import Collection, Container, Mapping
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from model.board.facets import PEOPLE_FACETS
from model.items.keys import Kind
from model.store.board import listings, merges
from model.store.board.merges import Merges
from model.store.board.selection import Selection
from model.store.db.transaction import Row, Transaction

# For a subscriber that is further behind than this, reading the board again is cheaper.
MOST_CARDS = 1000
MOST_ENTRIES = 5000

_IS_KNOWN = "$1 = floor OR ($1 > floor AND EXISTS (SELECT FROM revision WHERE number = $1))"
_HEAD = f"SELECT revision, {_IS_KNOWN} FROM log_head"
_CHANGED_ITEMS = f"""
SELECT revision, catalog_stamp, CASE WHEN {_IS_KNOWN}
    THEN ARRAY(SELECT item_id FROM change WHERE revision > $1 ORDER BY revision LIMIT $2) END
FROM log_head
"""
_ENTRIES = """
SELECT item_id, before, after FROM change
WHERE revision > $1 AND kind = coalesce($2, kind) ORDER BY revision LIMIT $3
"""

Entry = Mapping[str, Any] | None


@dataclass(frozen=True, slots=True)
class Position:
    """The stamp changes with teams and scopes, which bear on many cards."""

    revision: int
    catalog_stamp: UUID | None


@dataclass(frozen=True, slots=True)
class Moved:
    """`was_in` is None if the card was not in the view, and `item` is None if it is not now."""

    id: UUID
    was_in: str | None
    item: Row | None

    @property
    def is_in(self) -> str | None:
        return self.item["shown_in"] if self.item else None


@dataclass(frozen=True, slots=True)
class LogDifference:
    """Each changed card is here once, with its entry before and after. `reset` means too many."""

    revision: int
    reset: bool = False
    entries: Mapping[UUID, tuple[Entry, Entry]] = field(default_factory=dict)
    rows: Mapping[UUID, Row] = field(default_factory=dict)
    merges: Merges = field(default_factory=Merges)
    # A card that changed more than once has its entries between the first and the last here.
    between: Mapping[UUID, list[Entry]] = field(default_factory=dict)
    changes_people: bool = False

    def moved_in(
        self, selection: Selection, states: Collection[str], found: Container[UUID]
    ) -> list[Moved]:
        """Return the moves that a view sees. `found` has the items that its search finds."""
        moved = []
        for id, entries in self.entries.items():
            was_in, is_in = (_state(entry, selection) for entry in entries)
            was_in = was_in if was_in in states else None
            item = self.rows[id] if is_in in states and id in found else None
            # A page that was read meanwhile may hold a card that only passed through the view.
            passed = (_state(entry, selection) in states for entry in self.between.get(id, ()))
            if was_in or item or any(passed):
                moved.append(Moved(id, was_in, item))
        return moved

    def recounted(self, selection: Selection, before: Mapping[str, int]) -> Mapping[str, int]:
        """Apply the difference to the counts of a selection, which must have no search."""
        counts = Counter(before)
        for entries in self.entries.values():
            for entry, step in zip(entries, (-1, 1), strict=True):
                if state := _state(entry, selection):
                    counts[state] += step
        return counts


async def head(tx: Transaction) -> int:
    """Return the latest revision. `tx` must be a snapshot."""
    if head not in tx.cache:
        tx.cache[head] = await tx.value("SELECT revision FROM log_head")
    return int(tx.cache[head] or 0)


async def changed_items(
    tx: Transaction, since: Position | None
) -> tuple[Position, list[UUID] | None]:
    """Return the snapshot's position and the items that changed on the way, or None for all."""
    found = await tx.row(_CHANGED_ITEMS, since and since.revision, MOST_ENTRIES + 1)
    revision, stamp, ids = found or (0, None, None)
    tx.cache[head] = revision
    is_complete = since and since.catalog_stamp == stamp and len(ids or ()) <= MOST_ENTRIES
    return Position(revision, stamp), ids if is_complete else None


async def since(tx: Transaction, revision: int, kind: Kind | None) -> LogDifference:
    """Return what has changed after that revision. `tx` must be a snapshot."""
    now, is_known = await tx.row(_HEAD, revision) or (0, revision == 0)
    merged = await merges.since(tx, revision)
    if not is_known:
        return LogDifference(now, reset=True, merges=merged)
    logged = await tx.rows(_ENTRIES, revision, kind, MOST_ENTRIES + 1) if revision < now else []
    entries: dict[UUID, tuple[Entry, Entry]] = {}
    between: dict[UUID, list[Entry]] = {}
    for id, before, after in logged:
        if id in entries:
            between.setdefault(id, []).append(before)
        entries[id] = entries[id][0] if id in entries else before, after
    if len(logged) > MOST_ENTRIES or len(entries) > MOST_CARDS:
        return LogDifference(now, reset=True, merges=merged)
    changes_people = any(_people(before) != _people(after) for before, after in entries.values())
    rows = await listings.by_id(tx, entries, kind)
    return LogDifference(now, False, entries, rows, merged, between, changes_people)


def _people(entry: Entry) -> list[str]:
    return [text for facet in PEOPLE_FACETS for text in entry.get(facet, ())] if entry else []


def _state(entry: Entry, selection: Selection) -> str | None:
    return entry["state"] if entry and selection.admits(entry) else None
