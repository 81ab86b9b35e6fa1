"""The version names the commit, since pip replaces a package only if its version differs.

The build runs this file by itself, so it imports nothing of Laneway's. The commit's time orders
versions, and not a count of commits or a tag, because a shallow clone has neither.
"""

import os
import subprocess
from datetime import UTC, datetime
from functools import cache
from importlib import metadata
from pathlib import Path

RELEASE = "0.1.0"

_ROOT = Path(__file__).resolve().parent.parent
# `git archive` writes the commit's time and hash here, as `.gitattributes` tells it to.
_ARCHIVED = "$Format:%ct %H$"


def of_source() -> str:
    """Return the version to build: the bare release where the source names no commit."""
    return _of_checkout() or _of_commit(_ARCHIVED) or RELEASE


@cache
def running() -> str:
    """Return this program's version. A checkout moves on without being installed again."""
    return _of_checkout() or metadata.version("laneway")


def _of_checkout() -> str | None:
    if not (_ROOT / ".git").exists():
        return None
    # A git hook that starts the build has variables that point at another repository.
    environment = {name: text for name, text in os.environ.items() if not name.startswith("GIT_")}
    # Git refuses another user's clone, as when root installs from one. Its code is running already.
    trusting = ["git", "-c", f"safe.directory={_ROOT}"]
    command = [*trusting, "log", "-1", "--no-show-signature", "--format=%ct %H"]
    try:
        shown = subprocess.run(command, cwd=_ROOT, env=environment, capture_output=True, text=True)
    except OSError:
        return None
    return _of_commit(shown.stdout)


def _of_commit(time_and_hash: str) -> str | None:
    seconds, _, commit = time_and_hash.strip().partition(" ")
    if not seconds.isdigit():
        return None
    return f"{RELEASE}.post{datetime.fromtimestamp(int(seconds), UTC):%Y%m%d%H%M%S}+g{commit[:9]}"
