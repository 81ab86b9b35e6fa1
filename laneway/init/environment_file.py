"""Writes variables so that a shell, systemd's EnvironmentFile and Compose's env_file read alike."""

import os
import re
import shlex
from collections.abc import Mapping
from pathlib import Path


def assignment(name: str, value: str) -> str | None:
    """Return the line, or None if no quoting of this value means the same to all three."""
    if "'" not in value and not value.endswith("\\"):
        return f"{name}={shlex.quote(value)}\n"
    return None if re.search(r'["$`\\]', value) else f'{name}="{value}"\n'


def save(path: Path, variables: Mapping[str, str]) -> list[str]:
    """Add the variables to the file, and return the names of those that it cannot hold.

    The lines that are there stay, since every reader takes a name's last assignment.
    """
    lines = {name: assignment(name, value) for name, value in variables.items()}
    with open(path, "a+", encoding="utf-8", errors="surrogateescape", opener=_private) as file:
        os.fchmod(file.fileno(), 0o600)
        file.seek(0)
        before = f"\n{file.read()}"
        if not before.endswith("\n"):
            file.write("\n")
        for name, line in lines.items():
            if line and not before.startswith(f"\n{line}", before.rfind(f"\n{name}=")):
                file.write(line)
    return [name for name, line in lines.items() if not line]


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
