"""Parses the kinds of value that a setting can have, as people type them."""

import re
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, ValidationError

from model.errors import Refused

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days"}
_DURATION = re.compile(
    r"(\d{1,6}(?:\.\d+)?) *(s(?:ecs?|econds?)?|m(?:ins?|inutes?)?|h(?:rs?|ours?)?|d(?:ays?)?)"
)
_LONGEST = timedelta(days=36_500)
_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,62}")


def parse_duration(given: Any) -> timedelta:
    text = str(given).strip()
    if not (match := _DURATION.fullmatch(text.lower())):
        raise ValueError("write a number and its unit, such as 90s, 30m, 12h or 30d")
    if match[2] == "m" and text.endswith("M"):
        raise ValueError(
            f"{match[1]}M is ambiguous, since M may mean months or minutes;"
            f" write {float(match[1]) * 30:.10g}d or {match[1]}m"
        )
    duration = timedelta(**{_UNITS[match[2][0]]: float(match[1])})
    if not timedelta() < duration <= _LONGEST:
        raise ValueError("it must be more than nothing, and at most a hundred years")
    return duration


def _entries(given: Any) -> Any:
    parts = [given] if isinstance(given, str) else given
    if not isinstance(parts, list | tuple) or not all(isinstance(part, str) for part in parts):
        raise ValueError('write a list of texts, such as ["a", "b"], or one text with commas')
    entries = (entry.strip() for part in parts for entry in re.split(r"[,\n]", part))
    return tuple(filter(None, entries))


def _place(path: Path) -> Path:
    if "\0" in str(path):
        raise ValueError("a path cannot hold a NUL character")
    try:
        return path.expanduser()
    except RuntimeError:
        raise ValueError("the ~ names no known home folder; write the whole path") from None


def lowered(given: Any) -> Any:
    return given.strip().lower() if isinstance(given, str) else given


def checked_name(given: Any) -> str:
    """Return a tenant's or connection's name, which must be fit to stand in a URL."""
    if not _NAME.fullmatch(name := lowered(str(given))):
        raise Refused(
            f"{name[:100]!r} cannot be a name: write up to 63 letters, digits, dashes or"
            " underscores, such as acme"
        )
    return str(name)


def complaint(error: ValidationError) -> tuple[str, str]:
    """Return the first bad field and its fault, but never its value, which may be a secret."""
    first = error.errors()[0]
    reason = first["msg"].removeprefix("Value error, ")
    return str(first["loc"][0]) if first["loc"] else "", reason[:1].lower() + reason[1:]


Duration = Annotated[timedelta, BeforeValidator(parse_duration)]
Entries = Annotated[tuple[str, ...], BeforeValidator(_entries)]
Lowered = BeforeValidator(lowered)
Place = Annotated[Path, AfterValidator(_place)]
