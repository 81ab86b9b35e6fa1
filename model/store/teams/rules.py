"""Writes what people add to the ladder: fallbacks, aliases, bots and shared repositories."""

from uuid import UUID

from sqlalchemy.dialects.postgresql import insert
from sqlmodel import col, delete, func, update

from model.store.db.statements import Statements
from model.store.teams.directory import CatalogChange
from model.sync.scope import Connection
from model.tables.teams import AliasRow, BotRow, FallbackRow, SharingRow
from model.teams.team import FallbackScope

sql = Statements(__file__)


async def put_fallback(
    change: CatalogChange,
    team_id: UUID,
    scope: FallbackScope,
    scope_id: str,
    reason: str,
    priority: int,
) -> UUID:
    """Add the rule, or change the reason and priority of the one for that scope and team."""
    rule, terms = (
        {"team_id": team_id, "scope_type": scope},
        {"reason": reason, "priority": priority},
    )
    same_scope = func.lower(FallbackRow.scope_id) == func.lower(scope_id)
    edit = update(FallbackRow).filter_by(**rule).where(same_scope).values(terms)
    add = insert(FallbackRow).values(scope_id=scope_id, **rule, **terms)
    tx, returned = change.tx, col(FallbackRow.id)
    rows = await tx.perform(edit.returning(returned)) or await tx.perform(add.returning(returned))
    id: UUID = rows[0]["id"]
    return id


async def remove_fallback(change: CatalogChange, id: UUID | None) -> bool:
    return bool(
        await change.tx.perform(delete(FallbackRow).filter_by(id=id).returning(col(FallbackRow.id)))
    )


async def set_alias(change: CatalogChange, alias: str, canonical: str | None) -> None:
    await change.tx.perform(delete(AliasRow).filter_by(alias=alias))
    if canonical:
        await change.tx.perform(insert(AliasRow).values(alias=alias, canonical=canonical))


async def set_bot(change: CatalogChange, identity: str, bot: bool) -> None:
    await change.tx.perform(delete(BotRow).filter_by(identity=identity))
    if bot:
        await change.tx.perform(insert(BotRow).values(identity=identity))


async def set_shared(change: CatalogChange, repo: str, shared: bool | None) -> None:
    await change.tx.perform(delete(SharingRow).filter_by(repo=repo))
    if shared is not None:
        await change.tx.perform(insert(SharingRow).values(repo=repo, shared=shared))


async def follow_rename(change: CatalogChange, at: Connection, former: str, name: str) -> None:
    await change.tx.rows(sql.follow_rename, former, name, at.provider, at.host)
