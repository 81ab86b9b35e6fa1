"""Writes the teams of the catalog."""

from collections.abc import Mapping
from uuid import UUID

from sqlalchemy.dialects.postgresql import insert
from sqlmodel import col, delete, select, update

from model.store.db.statements import Statements
from model.store.db.transaction import Transaction
from model.store.teams.directory import CatalogChange
from model.tables.teams import TeamOriginRow, TeamRow

sql = Statements(__file__)


async def add(change: CatalogChange, columns: Mapping[str, str]) -> UUID:
    [row] = await change.tx.perform(insert(TeamRow).values(columns).returning(col(TeamRow.id)))
    id: UUID = row["id"]
    return id


async def edit(change: CatalogChange, id: UUID, columns: Mapping[str, str]) -> None:
    await change.tx.perform(update(TeamRow).filter_by(id=id).values(columns))


async def remove(change: CatalogChange, id: UUID) -> None:
    await change.tx.perform(delete(TeamRow).filter_by(id=id))


async def merge(change: CatalogChange, merged: UUID, kept: UUID) -> None:
    await change.tx.rows(sql.merge, merged, kept, change.revision)
    await change.tx.rows(sql.drop_doubled_fallbacks, kept)
    await remove(change, merged)


async def is_at_a_provider(tx: Transaction, id: UUID) -> bool:
    return bool(await tx.perform(select(TeamOriginRow.id).filter_by(team_id=id, gone=False)))
