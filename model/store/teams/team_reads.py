"""Reads the catalog of teams and items' attributions, as the API shows them."""

from collections.abc import Collection, Sequence
from uuid import UUID

from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.store.items.details import by_owner
from model.store.teams import directory
from model.teams.team import DriftStatus, Site, TeamHeading, TeamName
from model.teams.team_names import id_in
from model.text import storable

sql = Statements(__file__)


async def called(tx: Transaction, texts: Sequence[str]) -> list[TeamName]:
    """Return the names, current or former, that may be meant by these ids or keys."""
    keys = [storable(text).strip() for text in texts]
    return [TeamName(**row) for row in await tx.rows(sql.called, list(map(id_in, texts)), keys)]


async def former_names(tx: Transaction, ids: Sequence[UUID]) -> list[list[Row]]:
    return await by_owner(tx, sql.former_names, ids)


async def headings(tx: Transaction) -> list[TeamHeading]:
    return [TeamHeading(**row) for row in await tx.rows(sql.headings)]


async def every(tx: Transaction) -> list[Row]:
    return await tx.rows(sql.every)


async def by_id(tx: Transaction, ids: Collection[UUID | None]) -> dict[UUID | None, Row]:
    return {row["id"]: row for row in await tx.rows(sql.by_id, list(ids))}


async def of_items(tx: Transaction, ids: Sequence[UUID]) -> list[Row | None]:
    return [next(iter(rows), None) for rows in await by_owner(tx, sql.of_items, ids)]


async def attributions(tx: Transaction, ids: Sequence[UUID]) -> list[list[Row]]:
    return await by_owner(tx, sql.attributions, ids)


async def origins(tx: Transaction, ids: Sequence[UUID]) -> list[list[Row]]:
    return await by_owner(tx, sql.origins, ids)


async def mirrored(tx: Transaction, tenure_ids: Sequence[UUID]) -> list[bool]:
    found = set(await tx.column(sql.mirrored, tenure_ids))
    return [id in found for id in tenure_ids]


async def fallbacks(tx: Transaction) -> list[Row]:
    return await tx.rows(sql.fallbacks)


async def fallbacks_of(tx: Transaction, team_ids: Sequence[UUID]) -> list[list[Row]]:
    return await by_owner(tx, sql.fallbacks_of, team_ids)


async def matched_by(tx: Transaction, fallback_ids: Sequence[UUID]) -> list[int]:
    """Count the items that have each fallback among their candidates."""
    counts = dict(map(tuple, await tx.rows(sql.matched_by, fallback_ids)))
    return [counts.get(id, 0) for id in fallback_ids]


async def aliases(tx: Transaction) -> list[Row]:
    return await tx.rows(directory.sql.aliases)


async def bots(tx: Transaction) -> list[str]:
    return await tx.column(directory.sql.bots)


async def projects(tx: Transaction) -> list[Row]:
    return await tx.rows(sql.projects)


async def imports(tx: Transaction) -> dict[UUID, Row]:
    """Return each connection's last import."""
    return {row["connection_id"]: row for row in await tx.rows(sql.imports)}


async def drift(
    tx: Transaction, status: DriftStatus | None, ids: Sequence[str] | None = None
) -> list[Row]:
    return await tx.rows(sql.drift, status, ids)


async def projects_called(tx: Transaction, text: str) -> list[Row]:
    """Return the imported projects that have this key, name or id."""
    return await tx.rows(sql.projects_called, text)


async def scope_sites(tx: Transaction) -> list[tuple[str, Site]]:
    return [(repo, (provider, host)) for repo, provider, host in await tx.rows(sql.scope_sites)]
