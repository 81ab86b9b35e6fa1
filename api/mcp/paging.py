"""Pages the lists that the API gives whole."""

from collections.abc import Sequence
from typing import Annotated, TypeVar

from pydantic import Field

from model.errors import Refused

T = TypeVar("T")

NextCursor = Annotated[
    str | None, Field(description="There is more: call again with this as `cursor`.")
]


def page_of(rows: Sequence[T], cursor: str | None, limit: int) -> tuple[Sequence[T], str | None]:
    """Return the page, and the next one's cursor."""
    if cursor and not cursor.isdecimal():
        raise bad_cursor()
    end = (start := int(cursor or 0)) + limit
    return rows[start:end], str(end) if end < len(rows) else None


def bad_cursor() -> Refused:
    return Refused("`cursor` is not one that this tool gave; start again without it")
