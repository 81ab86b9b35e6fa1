"""Access tokens. Only their digests are stored."""

import hashlib
import secrets
from uuid import UUID

from sqlmodel import col, func, insert, select, update

from model.access.roles import Grant, Role
from model.errors import Refused
from model.program import PROGRAM
from model.store.db.database import Database, Store
from model.store.db.transaction import Row
from model.tables.tenants import TokenRow

# Rung for any tenant's tokens.
BELL = ("tokens", UUID(int=0))
_LIVE = col(TokenRow.revoked_at).is_(None)


def digest_of(token: str) -> str:
    """A token is 256 random bits, so a fast hash is enough."""
    return hashlib.sha256(token.strip().encode(errors="replace")).hexdigest()


async def create(store: Store, name: str, role: Role) -> str:
    token = f"lw_{secrets.token_urlsafe(32)}"
    async with store.transaction() as tx:
        if await tx.perform(select(TokenRow.id).where(_LIVE, TokenRow.name == name)):
            raise Refused(f"there is already a token named {name!r}; revoke it, or pick another")
        await tx.perform(insert(TokenRow).values(name=name, role=role, digest=digest_of(token)))
        tx.notify(*BELL)
    return token


async def revoke(store: Store, name: str) -> None:
    async with store.transaction() as tx:
        named = update(TokenRow).where(_LIVE, col(TokenRow.name) == name)
        if not await tx.perform(named.values(revoked_at=func.now()).returning(col(TokenRow.id))):
            raise Refused(f"there is no live token named {name!r}; see: {PROGRAM} token list")
        tx.notify(*BELL)


async def listed(store: Store) -> list[Row]:
    async with store.snapshot() as tx:
        return await tx.perform(select(TokenRow).order_by(col(TokenRow.created_at)))


async def grants(database: Database) -> dict[str, Grant | None]:
    """Of every tenant, by digest. None stands for a revoked one."""
    async with database.directory() as tx:
        rows = await tx.rows("SELECT digest, tenant_id, role, revoked_at FROM token")
    return {
        digest: None if revoked_at else Grant(tenant_id, Role(role), digest)
        for digest, tenant_id, role, revoked_at in rows
    }
