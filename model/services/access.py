"""Creates and revokes a tenant's tokens, and registers its connections."""

import secrets
from dataclasses import replace
from datetime import timedelta

from model.access.history import COMMAND_LINE, Author
from model.access.roles import Role
from model.errors import Refused
from model.items.keys import Provider
from model.program import PROGRAM
from model.store.access import history, sessions, tenants, tokens
from model.store.db.database import Database, Store
from model.sync.scope import Connection
from model.teams import team_input


async def create_token(
    store: Store,
    name: str,
    role: Role,
    person: str | None = None,
    lifetime: timedelta | None = None,
    author: Author = COMMAND_LINE,
) -> str:
    """`person` is an address or an account of the token's owner."""
    person = None if person is None else team_input.identity(person)
    token = f"lw_{secrets.token_urlsafe(32)}"
    async with store.transaction() as tx:
        if await tokens.is_live(tx, name):
            raise Refused(f"there is already a token named {name!r}; revoke it, or pick another")
        expires_at = await tokens.add(tx, name, role, token, person, lifetime)
        terms = {"role": role, "person": person, "expires": expires_at}
        await history.add(tx, author, "createToken", terms, subject=name)
    return token


async def revoke_token(store: Store, name: str, author: Author = COMMAND_LINE) -> None:
    async with store.transaction() as tx:
        if not await tokens.mark_revoked(tx, name):
            raise Refused(f"there is no live token named {name!r}; see: {PROGRAM} token list")
        await history.add(tx, author, "revokeToken", subject=name)


async def is_guarded(database: Database) -> bool:
    """Say whether requests need a token or a session."""
    return bool(await tokens.grants(database)) or await sessions.is_set_up(database)


async def register_connection(
    store: Store, provider: Provider, name: str, host: str, has_webhook_secret: bool
) -> Connection:
    """Add the connection, or find it again."""
    async with store.transaction() as tx:
        stored = await tenants.put_connection(tx, provider, name, host, has_webhook_secret)
        if stored.host != host:
            if await tenants.has_items(tx, stored.id):
                raise Refused(
                    f"the {provider.lower()} connection {name!r} has mirrored {stored.host}, and is"
                    f" now set to {host}; set it back, or give the new host a connection of"
                    " another name"
                )
            await tenants.move_host(tx, stored.id, host)
    return replace(stored, host=host)
