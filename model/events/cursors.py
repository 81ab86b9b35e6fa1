"""Encodes and decodes the cursors by which a client resumes or pages through events."""

import base64
from dataclasses import dataclass
from datetime import UTC, datetime

from model.errors import Refused

_LARGEST = 2**63 - 1


@dataclass(frozen=True, slots=True)
class Position:
    """The reader has had every event up to `serial`, which was written in the batch `stamp`.

    A reader who goes back in time has had those down to `at` and `serial`, and has no stamp.
    """

    serial: int
    stamp: int = 0
    at: datetime | None = None


def cursor_at(position: Position) -> str:
    second = position.at.isoformat() if position.at else position.stamp
    return base64.urlsafe_b64encode(f"event {position.serial} {second}".encode()).decode()


def position_of(cursor: str, *, by_time: bool) -> Position:
    try:
        word, serial, second = base64.urlsafe_b64decode(cursor).decode().split(" ")
        if word != "event" or not 0 <= int(serial) <= _LARGEST:
            raise ValueError(cursor)
        if by_time and not second.isdigit():
            return Position(int(serial), at=datetime.fromisoformat(second).astimezone(UTC))
        if by_time:
            raise ValueError(cursor)
        return Position(int(serial), int(second))
    except (ValueError, OverflowError):
        raise Refused(
            "`after` is not a cursor; give the `endCursor` of a page of events in the same `order`"
        ) from None
