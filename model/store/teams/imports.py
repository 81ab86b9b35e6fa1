"""Reads and writes the record of one connection's imports, and the teams that they found."""

from collections.abc import Collection, Sequence
from uuid import UUID

from model.store.db.statements import Statements
from model.store.db.transaction import Transaction
from model.store.teams.directory import CatalogChange
from model.sync.read import ReadStart
from model.sync.scope import Connection
from model.teams.catalog import Catalog, LastImport
from model.teams.imports import ImportedTeam

sql = Statements(__file__)


async def last(tx: Transaction, connection_id: UUID) -> LastImport | None:
    row = await tx.row(sql.last, connection_id)
    return LastImport(**row) if row else None


async def record_failure(tx: Transaction, connection_id: UUID, error: str) -> None:
    await tx.rows(sql.record_failure, connection_id, error)


async def known(tx: Transaction, at: Connection) -> dict[str, ImportedTeam]:
    """Return the teams of that provider and host, by provider id."""
    return {
        row["provider_id"]: ImportedTeam(**row)
        for row in await tx.rows(sql.known, at.provider, at.host)
    }


async def save(
    change: CatalogChange,
    at: Connection,
    catalog: Catalog,
    teams: Sequence[ImportedTeam],
    scopes: Collection[str],
    began: ReadStart,
) -> None:
    tx = change.tx
    await tx.rows(
        sql.record, at.id, began.at, list(scopes), catalog.complete, catalog.notes, began.number
    )
    await tx.rows(sql.put_projects, at.id, catalog.projects, catalog.complete)
    await tx.rows(sql.put_teams, [team for team in teams if team.leads])
    await tx.rows(sql.put_origins, teams, at.id, at.provider, at.host)
