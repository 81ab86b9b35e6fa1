"""`laneway mcp`. It reaches the server only through its API."""

import asyncio
import signal
import sys
from pathlib import Path

from laneway import logs
from laneway.agent.settings import load


def mcp(*, server: str | None = None, config: Path | None = None) -> None:
    """Offer a running server's tools to an MCP client, over stdio.

    Parameters
    ----------
    server
        Laneway's address; http://127.0.0.1:8420 by default. Give a token as LANEWAY_TOKEN.
    config
        A settings file whose `[runner]` table has the address. ./laneway.toml is not read unasked.
    """
    logs.configure()
    # A client starts this in whatever project is open, and that project's own laneway.toml must
    # not choose where the token is sent.
    url = load({"server": server, "config": config}, default_file=None).server
    # The SDK takes a while to import, and `laneway --help` imports this module too.
    from laneway.mcp import stdio

    # Nothing needs closing, and the SDK's read of standard input cannot be interrupted.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)
    if not asyncio.run(stdio.serve(url)):
        sys.exit(1)
