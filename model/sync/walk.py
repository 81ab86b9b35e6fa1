"""Defines a walk, which pages through a scope's listings, and how far it has come."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from enum import StrEnum

# A mirror that has everything goes back this far.
EVER = datetime(1970, 1, 1, tzinfo=UTC)
# Finished work is taken this much further back than the setting, since a page's clock may differ.
HISTORY_MARGIN = timedelta(hours=1)


class Part(StrEnum):
    """A cold start leaves out the old items of each of these parts."""

    FINISHED = "FINISHED"
    BACKLOG = "BACKLOG"


@dataclass(frozen=True, slots=True)
class Window:
    """A walk takes the items that were updated at or after `since`, or all if that is None.

    A `cold` walk also takes live work of any age. With `ids_only`, a page holds only handles;
    a cold one then leaves out what would never be shown. A walk for one `part` need not take what
    was updated after `until`, which the mirror has.
    """

    since: datetime | None
    cold: bool = False
    ids_only: bool = False
    part: Part | None = None
    until: datetime | None = None


@dataclass(frozen=True, slots=True)
class Position:
    """A position is a place in one listing.

    `reached` is the update time of the last item listed. With no `cursor` and a `reached`, the
    provider refused the cursor: go on from that time, inclusive, in the listing's own direction.
    """

    cursor: str | None = None
    reached: datetime | None = None
    done: bool = False


class Purpose(StrEnum):
    COLD_START = "COLD_START"
    CHANGES = "CHANGES"
    BACKFILL = "BACKFILL"
    # These two are backfills of one `Part`.
    FINISHED = "FINISHED"
    BACKLOG = "BACKLOG"

    @property
    def is_backfill(self) -> bool:
        return self not in (Purpose.COLD_START, Purpose.CHANGES)


@dataclass(frozen=True, slots=True)
class Walk:
    """`started_at` is by the provider's clock, and None until the first segment is stored."""

    purpose: Purpose
    window: Window
    started_at: datetime | None = None
    positions: dict[str, Position] = field(default_factory=dict)
