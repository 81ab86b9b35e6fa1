"""Backs up and restores the private cluster, in the format of `pg_dump --format custom`."""

import asyncio
import subprocess
import tempfile
from pathlib import Path

from laneway.cluster import databases
from laneway.cluster.server import Server
from laneway.migrate import migrate
from model.errors import Refused

_STAGING = "restoring"


def back_up(data_dir: Path, url: str, target: Path) -> None:
    """Dump one moment, safely beside a server. The file appears whole or not at all."""
    try:
        with tempfile.TemporaryDirectory(dir=target.parent) as folder:
            (partial := Path(folder) / "backup").touch(mode=0o600)
            _run(data_dir, "pg_dump", "--format=custom", f"--file={partial}", f"--dbname={url}")
            partial.replace(target)
    except OSError as error:
        raise Refused(f"cannot write {target}: {error.strerror}") from None


def restore(data_dir: Path, url: str, source: Path) -> None:
    """Load and migrate the backup beside the present data, and only then replace that."""
    staging = asyncio.run(databases.create_empty(url, _STAGING))
    try:
        options = ("--no-owner", "--no-privileges", "--single-transaction", f"--dbname={staging}")
        _run(data_dir, "pg_restore", *options, str(source.absolute()))
        if "0001" in asyncio.run(migrate(staging)):
            raise Refused(f"{source} is not a backup of Laneway")
        asyncio.run(databases.carry_revocations(url, staging))
        asyncio.run(databases.promote(url, _STAGING))
    finally:
        asyncio.run(databases.drop(url, _STAGING))


def _run(data_dir: Path, program: str, *arguments: str) -> None:
    path = Server(data_dir.resolve()).programs / program
    done = subprocess.run([path, *arguments], capture_output=True, text=True, env={"LC_ALL": "C"})
    if done.returncode:
        raise Refused(done.stderr.strip().partition("\n")[0])
