"""Notices every gap, however short, in which no process took a connection's deliveries.

Each process that takes them holds a shared advisory lock in a session of its own. PostgreSQL lets
it go when the process, its session or PostgreSQL itself dies. So a process that can have the lock
to itself knows that there was a gap.
"""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from uuid import UUID

import asyncpg

from model.errors import DatabaseDown
from model.store.db.transaction import CONNECTION_LOST

# PostgreSQL ends the session of a frozen process, or of a lost machine, after `IDLE_TIMEOUT`.
PING_SECONDS = 2
IDLE_TIMEOUT = "10s"

_KEY = "hashtextextended('receiver ' || $1::text, 0)"


async def receive(
    url: str, on_gap: Mapping[UUID, Callable[[], Awaitable[None]]], joined: asyncio.Event
) -> None:
    """Count as a receiver for these connections. Raise `DatabaseDown` when the session is lost."""
    settings = {"application_name": "laneway-receiver", "idle_session_timeout": IDLE_TIMEOUT}
    try:
        session = await asyncpg.connect(url, server_settings=settings, command_timeout=10)
        try:
            for connection_id, record_gap in on_gap.items():
                await _join(session, str(connection_id), record_gap)
            joined.set()
            while True:
                await asyncio.sleep(PING_SECONDS)
                await session.execute("SELECT")
        finally:
            session.terminate()
    except (asyncpg.PostgresError, *CONNECTION_LOST) as error:
        raise DatabaseDown("the connection to the database was lost") from error


async def _join(
    session: "asyncpg.Connection[asyncpg.Record]",
    id: str,
    record_gap: Callable[[], Awaitable[None]],
) -> None:
    """Record any gap before sharing the lock, so that a crash between the two loses nothing."""
    while True:
        if alone := await session.fetchval(f"SELECT pg_try_advisory_lock({_KEY})", id):
            await record_gap()
        if await session.fetchval(f"SELECT pg_try_advisory_lock_shared({_KEY})", id):
            break
        await asyncio.sleep(0.1)
    if alone:
        await session.execute(f"SELECT pg_advisory_unlock({_KEY})", id)
