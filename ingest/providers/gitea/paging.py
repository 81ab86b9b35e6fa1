"""Pages a repository's items so that no row is lost when others shift.

Gitea lists them newest first, and only by page number. A row that is closed or deleted mid-walk
pulls the rest forward, and one slips between two pages. So each page is cut to hold the last row
that was read, and is believed only if it starts at or before that row. Where the server caps pages
at so few rows that no size allows that, the row before the page is asked for.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime

from ingest.errors import CursorRefused, UnexpectedReply
from ingest.transport.json_fields import Json, required_moment

# The list is in descending order of creation time, and then of id.
Rank = tuple[int, int]
# Of this many page sizes, at least one overlaps the last row read, anywhere before row 360,360.
_FEWEST_SIZES = 13


@dataclass(frozen=True, slots=True)
class Rows:
    rows: list[Json]
    more: bool
    as_of: datetime


# It takes a page number and a page size.
Fetch = Callable[[int, int], Awaitable[Rows]]


@dataclass(frozen=True, slots=True)
class Bookmark:
    """A bookmark comes after the first `count` rows, of which `last` was the last to be read.

    `cap` is the most rows that the server gives a page, once that has been found.
    """

    count: int = 0
    last: Rank | None = None
    cap: int = 0

    @classmethod
    def parse(cls, cursor: str | None) -> "Bookmark":
        if not cursor:
            return cls()
        try:
            count, created, id, cap = map(int, cursor.split(" "))
        except ValueError:
            raise CursorRefused("the stored place in Gitea's list cannot be read") from None
        return cls(count, (created, id), cap)

    @property
    def cursor(self) -> str | None:
        return f"{self.count} {self.last[0]} {self.last[1]} {self.cap}" if self.last else None


async def rows_after(fetch: Fetch, bookmark: Bookmark, size: int) -> tuple[Rows, Bookmark]:
    """Return up to `size` rows that follow the bookmark, and the bookmark that follows them."""
    index, cap, most = bookmark.count, bookmark.cap, max(size, _FEWEST_SIZES)
    while True:
        limit = _limit_at(index, min(most, cap or most))
        start = index - index % limit
        page = await fetch(start // limit + 1, limit)
        ranks = list(map(_rank, page.rows))
        if ranks != sorted(ranks, reverse=True):
            raise UnexpectedReply("Gitea's list of issues is not newest first")
        if page.more and 0 < len(ranks) < limit:
            cap = len(ranks)
            # The server caps its pages below this limit, and counted the offset by its cap.
            if start:
                continue
        if not start or _reaches(page, bookmark):
            break
        if start == bookmark.count and _reaches(await fetch(start, 1), bookmark):
            break
        index = start - 1
    seen = sum(_was_read(rank, bookmark) for rank in ranks)
    end = min(seen + size, len(ranks))
    following = Bookmark(start + end, ranks[end - 1] if end > seen else bookmark.last, cap)
    return Rows(page.rows[seen:end], page.more or end < len(ranks), page.as_of), following


def _limit_at(index: int, most: int) -> int:
    """Return the page size with the most rows from `index` on, and if possible one before it."""
    return max(range(1, most + 1), key=lambda limit: (index % limit > 0, limit - index % limit))


def _reaches(page: Rows, bookmark: Bookmark) -> bool:
    """Say whether the page starts at or before the last row that was read."""
    return any(_was_read(_rank(row), bookmark) for row in page.rows[:1])


def _was_read(rank: Rank, bookmark: Bookmark) -> bool:
    return bool(bookmark.last and rank >= bookmark.last)


def _rank(row: Json) -> Rank:
    return int(required_moment(row, "created_at").timestamp()), int(row["id"])
