"""Loads what an item's timeline is made of."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from model.events.event import Event, EventKind, TimeSource
from model.events.timeline import Life
from model.items.item import ReviewState
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.store.events import event_reads

sql = Statements(__file__)

_EVENTS = sql.events.format(columns=event_reads.sql.columns)


@dataclass(frozen=True, slots=True)
class Lives:
    """`events` are those of the item and the related ones, as the API serves them."""

    own: Life
    related: list[Life]
    events: list[Row]
    now: datetime


async def of(tx: Transaction, item_id: UUID) -> Lives:
    items = await tx.rows(sql.items, item_id)
    rows = await tx.rows(_EVENTS, [item["id"] for item in items])
    events = defaultdict(list)
    for row in rows:
        events[row["item_id"]].append(_event(row))
    own, *related = (_life(item, events[item["id"]]) for item in items)
    return Lives(own, related, rows, await tx.value(sql.now))


def _life(item: Row, events: list[Event]) -> Life:
    return Life(events=events, **{name: value for name, value in item.items() if name != "id"})


def _event(row: Row) -> Event:
    return Event(
        row["item_id"],
        EventKind(row["kind"]),
        row["at"],
        TimeSource(row["time_source"]),
        news=row["news"],
        from_lane=row["from_lane"],
        to_lane=row["to_lane"],
        review=ReviewState(row["review"]) if row["review"] else None,
        run_id=row["run_id"],
    )
