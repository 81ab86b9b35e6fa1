"""Stores who may sign in, the sign-ins, and their sessions, of which only digests are kept."""

from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID

from model.access.admission import Admission, Claims
from model.access.people import identity_of_sign_in
from model.access.roles import Grant, Role
from model.store.access import tokens
from model.store.db.database import Database, Store
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction

sql = Statements(__file__)


async def put_admission(tx: Transaction, admission: Admission) -> None:
    """Store the lists, and cut the sessions to the lifetime that goes with them."""
    lists, lifetime = map(sorted, (admission.members, admission.admins)), admission.session_lifetime
    await tx.rows(sql.put_admission, admission.issuer, *lists, lifetime.total_seconds())
    await tx.rows(sql.shorten, lifetime)
    tx.notify(*tokens.CHANGED)


async def drop_admission(tx: Transaction) -> None:
    await tx.rows(sql.drop_admission)


async def admission(tx: Transaction) -> Admission | None:
    if not (row := await tx.row(sql.admission)):
        return None
    lifetime = timedelta(seconds=row["session_seconds"])
    return Admission(row["issuer"], frozenset(row["members"]), frozenset(row["admins"]), lifetime)


async def is_set_up(database: Database) -> bool:
    """Say whether any server on this database has started with sign-in set up."""
    async with database.directory() as tx:
        return bool(await tx.value(sql.is_set_up))


async def put_sign_in(tx: Transaction, issuer: str, claims: Claims) -> UUID:
    id: UUID = await tx.value(sql.put_sign_in, issuer, claims.subject, claims.name, claims.email)
    return id


async def sign_in_id(tx: Transaction, issuer: str, subject: str) -> UUID | None:
    id: UUID | None = await tx.value(sql.sign_in_id, issuer, subject)
    return id


async def sign_ins(tx: Transaction, id: UUID | None = None) -> list[Row]:
    return await tx.rows(sql.sign_ins, id)


async def add(
    tx: Transaction, secret: str, id: UUID, role: Role, claims: Claims, lifetime: timedelta
) -> None:
    said = claims.name, claims.email, sorted(claims.groups)
    await tx.rows(sql.add, tokens.digest_of(secret), id, role, *said, lifetime)
    tx.notify(*tokens.CHANGED)


async def grants(database: Database, tenant_id: UUID) -> dict[str, Grant]:
    """Return the grants of the tenant's live sessions, by digest."""
    async with database.directory() as tx:
        return {row["digest"]: _grant(row) for row in await tx.rows(sql.live, tenant_id)}


async def with_claims(tx: Transaction) -> list[Row]:
    return await tx.rows(sql.with_claims)


async def end(tx: Transaction, digests: Sequence[str]) -> bool:
    """Say whether there was any such session."""
    tx.notify(*tokens.CHANGED)
    return bool(await tx.rows(sql.end, digests))


async def end_of_sign_in(
    tx: Transaction, id: UUID, *, but_role: Role | None = None, with_email: str | None = None
) -> None:
    await tx.rows(sql.end_of_sign_in, id, but_role, with_email)
    tx.notify(*tokens.CHANGED)


async def prune(store: Store) -> None:
    async with store.nondurable() as tx:
        await tx.rows(sql.prune)


def _grant(row: Row) -> Grant:
    key = identity_of_sign_in(row["sign_in_id"])
    identities = frozenset(filter(None, (key, row["email"])))
    return Grant(row["tenant_id"], Role(row["role"]), row["digest"], key, row["name"], identities)
