"""Defines the command line. A command's module is imported only when it is used."""

import gc
import os
import sys
from pathlib import Path

from cyclopts import App, Parameter

from laneway import version
from laneway.cli import stopping
from model.errors import DatabaseDown, Refused
from model.program import PROGRAM

_COMMANDS = {
    "demo": ("demo:demo", "Serve a moving board from simulated providers."),
    "init": ("init:init", "Ask for what is needed, try each credential, and write laneway.toml."),
    "serve": ("serve:serve", "Mirror the providers and serve the board."),
    "doctor": ("doctor:doctor", "Try each credential, scope and the database."),
    "webhooks": ("webhooks:app", "Create and mend the providers' webhooks."),
    "sync": ("sync:sync", "Sweep every enabled scope once."),
    "backfill": ("sync:backfill", "Mirror older items than a cold start takes."),
    "verify": ("sync:verify", "Compare the mirror with the providers, and change nothing."),
    "recompute": ("recompute:recompute", "Work out every item's team and every count again."),
    "agent": ("agent:app", "Run an agent on its tickets, and manage its queue."),
    "mcp": ("mcp:mcp", "Offer a running server's tools to an MCP client, over stdio."),
    "token": ("token:app", "Create, list and revoke access tokens."),
    "tenant": ("tenant:app", "Create, list and delete tenants."),
    "migrate": ("database:migrate", "Bring the database to this release's schema."),
    "backup": ("database:backup", "Save the private database to a file."),
    "restore": ("database:restore", "Replace the private database with a backup."),
    "schema": ("schema:schema", "Print the GraphQL schema."),
}

app = App(
    name=PROGRAM,
    help="A live board that mirrors Linear, GitHub, GitLab, Gitea and Jira into PostgreSQL.",
    version=version.running,
    default_parameter=Parameter(negative=()),
)
for _name, (_target, _help) in _COMMANDS.items():
    app.command(f"{__name__}.{_target}", name=_name, help=_help)


def _open_closed_streams() -> None:
    """Reopen closed streams, or the loop takes their descriptors and libuv aborts on close."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open(mode))  # noqa: SIM115


def main() -> None:
    _open_closed_streams()
    # Batches make many objects and few cycles; the default collects far too often.
    gc.set_threshold(50_000, 20, 20)
    # What is imported lives as long as the process, so no collection need ever look at it.
    gc.disable()
    try:
        stopping.interrupt_on_signals()
        # A library may turn an interrupt during its import into an error of its own.
        with stopping.postponed():
            for name in _COMMANDS.keys() & sys.argv[1:2]:
                _ = app[name]  # The look-up imports the command's module.
        gc.freeze()
        gc.enable()
        app()
    except (Refused, DatabaseDown) as error:
        sys.exit(f"laneway: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
