"""Reads the settings file, for the server and for the agent runner."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from model.errors import Refused

DEFAULT_FILE = Path("laneway.toml")
LARGEST_FILE = 1024 * 1024


def read_toml(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise Refused(f"{path} is larger than 1 MB")
        return tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise Refused(f"cannot read {path}: {error.strerror}") from None
    except UnicodeError:
        raise Refused(f"{path} is not UTF-8; save it in that encoding") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise Refused(f"{path} is not valid TOML: {error}") from None


def with_plain_keys(table: Mapping[str, Any], path: Path) -> dict[str, Any]:
    """Normalise the keys, which may be spelled as their flags are, and in any case."""
    plain: dict[str, Any] = {}
    for key, value in table.items():
        if (name := key.strip().lower().replace("-", "_")) in plain:
            raise Refused(f"{path}: {name[:100]} is set twice")
        plain[name] = value
    return plain


def beside(path: Path, value: Any) -> Any:
    """Resolve a relative path in the file from the file's folder."""
    if not isinstance(value, str):
        return value
    return text if (text := value.strip()).startswith("~") else path.parent / text
