"""Writes settings to `laneway.toml`, and keeps all else that the file holds."""

import os
from collections.abc import Mapping
from itertools import count
from pathlib import Path

import tomlkit

from laneway.toml_file import read_toml, with_plain_keys

_NEW_FILE = """\
# These are Laneway's settings. Secrets do not belong here: they come from the environment.

# Behind a proxy or a tunnel, say where people and providers reach the server:
# public_url = "https://board.example.com"

"""


def save(path: Path, settings: Mapping[str, str | list[str] | None]) -> Path | None:
    """Set each setting, or remove it if it is None. Return the copy of the file that was there."""
    if not path.exists():
        with path.open("x", encoding="utf-8") as file:
            file.write(_NEW_FILE + _edited("", {}, settings))
        return None
    spellings = with_plain_keys({key: key for key in read_toml(path)}, path)
    text = _edited(path.read_text("utf-8-sig"), spellings, settings)
    backup = _back_up(path)
    # Writing in place keeps the file's owner and mode, and any link to it.
    path.write_text(text, "utf-8")
    return backup


def _edited(
    text: str, spellings: Mapping[str, str], settings: Mapping[str, str | list[str] | None]
) -> str:
    document = tomlkit.parse(text)
    for name, value in settings.items():
        key = spellings.get(name, name)
        if value is None:
            document.pop(key, None)
        elif isinstance(value, str):
            if document.get(key) != value:
                document[key] = value
        else:
            # An array that is there keeps its comments, since only what differs is changed.
            if not isinstance(array := document.get(key), list):
                document[key] = array = tomlkit.array().multiline(len(value) > 3)
            for entry in [each for each in array if each not in value]:
                array.remove(entry)
            array.extend([each for each in value if each not in array])
    return document.as_string()


def _back_up(path: Path) -> Path:
    names = (path.with_name(f"{path.name}.{number}.bak") for number in count(1))
    backup = next(name for name in names if not os.path.lexists(name))
    # The file may hold a database's password.
    backup.touch(mode=0o600, exist_ok=False)
    backup.write_bytes(path.read_bytes())
    return backup
