"""Reads providers' JSON, where any field may be missing or null."""

from datetime import UTC, datetime
from typing import Any

Json = dict[str, Any]


def dig(value: Any, *path: str) -> Any:
    """Return what is at that path, or None."""
    try:
        for name in path:
            value = value.get(name)
    except AttributeError:
        return None
    return value


def text_at(value: Any, *path: str) -> str | None:
    """Return a non-empty string or an integer at that path, as text."""
    found = dig(value, *path)
    return str(found) if isinstance(found, (str, int)) and found != "" else None


def number_at(value: Any, *path: str) -> int | None:
    """Return an item's number: a whole one in range, given as an integer, a float or digits."""
    try:
        number = int(dig(value, *path))
    except (TypeError, ValueError, OverflowError):
        return None
    return number if 0 < number < 2**31 else None


def objects(value: Any) -> list[Json]:
    """Return a list's objects, without its nulls."""
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def nodes(value: Any, *path: str) -> list[Json]:
    """Return the nodes of the GraphQL connection at that path."""
    return objects(dig(value, *path, "nodes"))


def next_cursor(connection: Any) -> str | None:
    return dig(connection, "pageInfo", "endCursor") if has_more(connection) else None


def has_more(connection: Any) -> bool:
    return bool(dig(connection, "pageInfo", "hasNextPage"))


def moment(text: Any) -> datetime | None:
    """Parse an ISO 8601 time into UTC, or return None for anything else."""
    try:
        parsed = datetime.fromisoformat(text)
        return parsed.astimezone(UTC) if parsed.tzinfo else parsed.replace(tzinfo=UTC)
    except (TypeError, ValueError, OverflowError):
        return None


def required_moment(raw: Json, name: str) -> datetime:
    if not (found := moment(raw.get(name))):
        raise ValueError(f"unexpected reply: {name} is not a time")
    return found


def stamp(time: datetime) -> str:
    return time.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
