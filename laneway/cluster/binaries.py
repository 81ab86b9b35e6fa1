"""Finds PostgreSQL's programs on this machine, or installs conda-forge's."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from laneway import conda
from laneway.migrate import OLDEST_POSTGRESQL
from model.errors import Refused

INSTALLED_MAJOR = 17

# Debian, Red Hat and Homebrew keep their versions here, off the PATH.
_PLACES = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
)


def binaries(major: int | None) -> Path:
    """Return the folder of that major version's programs; with None, of the newest there is."""
    found = {version: folder for folder in _candidates() if (version := _major_in(folder))}
    usable = [version for version in found if version >= OLDEST_POSTGRESQL]
    major = major or max(usable, default=INSTALLED_MAJOR)
    return found.get(major) or install(major)


def install(major: int) -> Path:
    prefix = conda.cache() / f"postgresql-{major}"
    print(f"No PostgreSQL {major} here: installing conda-forge's in {prefix}", file=sys.stderr)
    try:
        conda.install(f"postgresql {major}.*", prefix)
    except Exception as error:
        raise Refused(
            f"cannot install PostgreSQL {major} ({error}); install it, or give --database-url"
        ) from None
    return prefix / "bin"


def _candidates() -> list[Path]:
    """Return the folders to look in, the most preferred last."""
    on_path = [Path(found).resolve().parent] if (found := shutil.which("initdb")) else []
    known = [folder for place in _PLACES for folder in Path("/").glob(place)]
    return [*conda.cache().glob("postgresql-*/bin"), *on_path, *known]


def _major_in(folder: Path) -> int | None:
    try:
        said = subprocess.run([folder / "postgres", "--version"], capture_output=True, text=True)
    except OSError:
        return None
    match = re.search(r"\(PostgreSQL\) (\d+)", said.stdout)
    return int(match[1]) if match else None
