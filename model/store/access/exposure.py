"""Stores the first delivery that showed the server to be reachable from outside."""

from dataclasses import asdict

from sqlalchemy.dialects.postgresql import insert
from sqlmodel import select

from model.access.roles import Exposure
from model.store.access import tokens
from model.store.db.database import Store
from model.tables.exposure import ExposureRow


async def record(store: Store, exposure: Exposure) -> None:
    async with store.transaction() as tx:
        await tx.perform(insert(ExposureRow).values(asdict(exposure)).on_conflict_do_nothing())
        tx.notify(*tokens.CHANGED)


async def recorded(store: Store) -> Exposure | None:
    async with store.snapshot() as tx:
        rows = await tx.perform(select(ExposureRow.webhook_path, ExposureRow.seen_at))
    return next((Exposure(**row) for row in rows), None)
