"""Implements `laneway migrate`, `backup` and `restore`."""

import asyncio
from pathlib import Path

from laneway import migrate as migrations
from laneway.cli.flags import DatabaseFlags, settings_from
from laneway.cli.running import database_of
from laneway.cluster import backups, databases
from laneway.settings import Settings
from migrations import LATEST
from model.errors import Refused
from model.program import PROGRAM


def migrate(*, flags: DatabaseFlags | None = None) -> None:
    """Bring the database to this release's schema. Every other command does so too."""
    with database_of(settings_from(flags)) as url:
        applied = asyncio.run(migrations.migrate(url))
    done = f"Applied {', '.join(applied)}. " if applied else ""
    print(f"{done}The database is at migration {LATEST}.")


def backup(file: Path, /, *, flags: DatabaseFlags | None = None) -> None:
    """Save the private database, every tenant's part, to a file. A server may be running."""
    settings = _private(flags)
    data_dir = settings.general.data_dir
    if not (data_dir / "users.lock").exists():
        raise Refused(f"there is no database in {data_dir}; give its --data-dir")
    with database_of(settings) as url:
        backups.back_up(data_dir, url, file)
    print(f"Saved {file} ({file.stat().st_size / 1e6:.1f} MB).")


def restore(file: Path, /, *, replace: bool = False, flags: DatabaseFlags | None = None) -> None:
    """Replace the private database with a backup. Stop the server first.

    Parameters
    ----------
    replace
        Go ahead although the database holds data, which is then lost.
    """
    settings = _private(flags)
    with database_of(settings) as url:
        if not replace and asyncio.run(databases.holds_data(url)):
            raise Refused(
                f"the database in {settings.general.data_dir} holds data; restore into another"
                " --data-dir, or give --replace"
            )
        backups.restore(settings.general.data_dir, url, file)
    print(f"Restored {file}. Check who has access: {PROGRAM} token list")


def _private(flags: DatabaseFlags | None) -> Settings:
    settings = settings_from(flags)
    if settings.general.database_url:
        raise Refused("this is for the private database; for your own, use pg_dump and pg_restore")
    return settings
