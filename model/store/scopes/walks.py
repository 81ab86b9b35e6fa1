"""Stores unfinished walks, and records on a scope what a finished one has covered."""

from datetime import datetime
from uuid import UUID

from pydantic import TypeAdapter

from model.store.db.changes import Change
from model.store.db.database import Store
from model.store.db.statements import Statements
from model.store.items.links import Links
from model.sync.walk import EVER, Part, Position, Purpose, Walk, Window

sql = Statements(__file__)

_POSITIONS = TypeAdapter(dict[str, Position])


class Walks:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def unfinished(self, scope_id: UUID, purpose: Purpose) -> Walk | None:
        async with self._store.snapshot() as tx:
            row = await tx.row(sql.unfinished, scope_id, purpose)
        if not row:
            return None
        window = Window(
            row["since"],
            cold=purpose is Purpose.COLD_START,
            part=Part.__members__.get(purpose),
            until=row["until"],
        )
        positions = _POSITIONS.validate_python(row["positions"])
        return Walk(purpose, window, row["started_at"], positions)

    async def save(self, change: Change, scope_id: UUID, walk: Walk) -> None:
        window = walk.window
        await change.tx.rows(
            sql.save,
            scope_id,
            walk.purpose,
            window.since,
            window.until,
            walk.started_at,
            walk.positions,
        )

    async def end(self, change: Change, scope_id: UUID, walk: Walk) -> None:
        since: datetime = max(walk.window.since or EVER, EVER)
        await change.tx.rows(sql.end, scope_id, walk.purpose, walk.started_at, since)
        if walk.purpose is Purpose.COLD_START:
            await Links(change).fetch_waiting(scope=scope_id)
