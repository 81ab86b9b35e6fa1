"""Declares an item's place in a team's plans: its project, cycle and parent."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import strawberry

from api.context import Context
from model.items.keys import Kind
from model.store.board import listings
from model.store.board.card_facts import cycle_of
from model.store.db.transaction import Row


@strawberry.type(description="A cycle, sprint, iteration or milestone.")
class Cycle:
    name: str
    starts_at: datetime | None
    ends_at: datetime | None
    current: bool = strawberry.field(description='Whether the filter `cycles: ["current"]` has it.')


@strawberry.type(description="Of the mirrored children. Cancelled ones do not count.")
class Progress:
    done: int
    total: int


async def cycles(_: Context, rows: Sequence[Row]) -> list[Cycle | None]:
    return [_cycle(row) if row["cycle"] else None for row in rows]


async def projects(_: Context, rows: Sequence[Row]) -> list[dict[str, Any] | None]:
    return [
        project | {"provider": row["provider"]} if (project := row["project"]) else None
        for row in rows
    ]


async def parents(context: Context, rows: Sequence[Row]) -> list[Row | None]:
    ids = {row["parent_id"] for row in rows if row["parent_id"]}
    found = await context.read(listings.by_id, ids, Kind.ISSUE) if ids else {}
    return [found.get(row["parent_id"]) for row in rows]


def _cycle(row: Row) -> Cycle:
    cycle, current = cycle_of(row["cycle"]), row["in_current_cycle"]
    return Cycle(name=cycle.name, starts_at=cycle.starts_at, ends_at=cycle.ends_at, current=current)
