"""Runs the HTTP server around the application."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web
from yarl import URL

from model.errors import Refused

# Requests that are under way get this long to finish, once the server is told to stop.
GRACE_SECONDS = 5
# A connection may read this much before its handler asks. No limit on bodies counts these bytes.
READ_AHEAD = 32 * 1024


@asynccontextmanager
async def listening(application: web.Application, host: str, port: int) -> AsyncIterator[str]:
    """Serve the application, and yield its URL. Port 0 takes any free one."""
    runner = web.AppRunner(
        application, access_log=None, shutdown_timeout=GRACE_SECONDS, read_bufsize=READ_AHEAD
    )
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port, backlog=4096).start()
        except OSError as error:
            reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
            raise Refused(
                f"cannot listen on {host}, port {port}: {reason}; choose another --port or --host"
            ) from None
        yield str(URL.build(scheme="http", host=host, port=runner.addresses[0][1]))
    finally:
        await runner.cleanup()
