"""Creates, drops and swaps whole databases of the private cluster."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import asyncpg

from laneway.cluster.server import DATABASE
from model.errors import Refused


def url_of(cluster_url: str, name: str) -> str:
    return cluster_url.replace(f"/{DATABASE}?", f"/{name}?", 1)


async def create_empty(cluster_url: str, name: str) -> str:
    """Create the database, replacing an unused one of that name, and return its URL."""
    await drop(cluster_url, name)
    async with _admin_connection(cluster_url) as connection:
        await connection.execute(f'CREATE DATABASE "{name}" TEMPLATE template0')
    return url_of(cluster_url, name)


async def drop(cluster_url: str, name: str) -> None:
    async with _admin_connection(cluster_url) as connection:
        await connection.execute(f'DROP DATABASE IF EXISTS "{name}"')


async def promote(cluster_url: str, name: str) -> None:
    """Make it Laneway's database, in one step, and drop the one that was."""
    await drop(cluster_url, "replaced")
    async with _admin_connection(cluster_url) as connection, connection.transaction():
        await connection.execute(f"ALTER DATABASE {DATABASE} RENAME TO replaced")
        await connection.execute(f'ALTER DATABASE "{name}" RENAME TO {DATABASE}')
    await drop(cluster_url, "replaced")


async def holds_data(cluster_url: str) -> bool:
    connection = await asyncpg.connect(cluster_url)
    try:
        return bool(
            await connection.fetchval("SELECT to_regclass('scope')::text")
            and await connection.fetchval(
                "SELECT EXISTS (SELECT FROM scope) OR EXISTS (SELECT FROM token)"
            )
        )
    finally:
        await connection.close()


async def carry_revocations(source_url: str, target_url: str) -> None:
    """Copy revocations, so that a token revoked after a backup does not return with it.

    The backup's sessions all end, since any of them may have been ended since.
    """
    source, target = [await asyncpg.connect(url) for url in (source_url, target_url)]
    try:
        await target.execute("DELETE FROM session")
        if await source.fetchval("SELECT to_regclass('token')::text"):
            rows = await source.fetch(
                "SELECT digest, revoked_at FROM token WHERE revoked_at NOTNULL"
            )
            update = "UPDATE token SET revoked_at = $2 WHERE digest = $1"
            await target.executemany(update, [tuple(row) for row in rows])
    finally:
        await asyncio.gather(source.close(), target.close())


@asynccontextmanager
async def _admin_connection(
    cluster_url: str,
) -> AsyncIterator["asyncpg.Connection[asyncpg.Record]"]:
    connection = await asyncpg.connect(url_of(cluster_url, "template1"))
    try:
        yield connection
    except asyncpg.ObjectInUseError:
        raise Refused("another Laneway is using this database; stop it first") from None
    finally:
        await connection.close()
