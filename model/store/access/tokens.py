"""Stores access tokens, of which only the digests are kept."""

import hashlib
from datetime import datetime, timedelta
from uuid import UUID

from sqlmodel import col, func, select, true, update

from model.access.roles import Grant, Role
from model.store.db.database import Database, Store
from model.store.db.transaction import Row, Transaction
from model.tables.tenants import TokenRow

# A change to any tenant's tokens notifies this one topic.
CHANGED = ("tokens", UUID(int=0))
_LIVE = col(TokenRow.revoked_at).is_(None) & func.coalesce(
    col(TokenRow.expires_at) > func.now(), true()
)
_WITH_ENDING = """
SELECT *, revoked_at IS NOT NULL OR coalesce(expires_at <= now(), false) AS has_ended
FROM token ORDER BY created_at
"""
_ADD = """
INSERT INTO token (name, role, digest, person, expires_at)
VALUES ($1, $2, $3, $4, now() + $5::interval)
RETURNING expires_at
"""


def digest_of(token: str) -> str:
    """A token is 256 random bits, so a fast hash is enough."""
    return hashlib.sha256(token.strip().encode(errors="replace")).hexdigest()


async def listed(store: Store) -> list[Row]:
    async with store.snapshot() as tx:
        return await tx.rows(_WITH_ENDING)


async def grants(database: Database) -> dict[str, Grant | None]:
    """Return every tenant's grants by digest, with None for a revoked or expired token."""
    async with database.directory() as tx:
        rows = await tx.rows(_WITH_ENDING)
    return {row["digest"]: None if row["has_ended"] else _grant(row) for row in rows}


def _grant(row: Row) -> Grant:
    """A person's tokens share a key, so that what the person owns outlasts each of them."""
    person = row["person"]
    key = f"person:{person}" if person else f"token:{row['id']}"
    identities = frozenset([person] if person else [])
    return Grant(row["tenant_id"], Role(row["role"]), row["digest"], key, row["name"], identities)


async def is_live(tx: Transaction, name: str) -> bool:
    return bool(await tx.perform(select(TokenRow.id).where(_LIVE).filter_by(name=name)))


async def add(
    tx: Transaction,
    name: str,
    role: Role,
    token: str,
    person: str | None,
    lifetime: timedelta | None,
) -> datetime | None:
    """Return when the token expires."""
    tx.notify(*CHANGED)
    expiry: datetime | None = await tx.value(_ADD, name, role, digest_of(token), person, lifetime)
    return expiry


async def mark_revoked(tx: Transaction, name: str) -> bool:
    """Say whether there was a live token of that name."""
    tx.notify(*CHANGED)
    named = update(TokenRow).where(_LIVE).filter_by(name=name)
    return bool(await tx.perform(named.values(revoked_at=func.now()).returning(col(TokenRow.id))))


async def name_of(tx: Transaction, digest: str) -> str:
    return str(await tx.value("SELECT name FROM token WHERE digest = $1", digest))
