"""Pages a list by update time, oldest first, so that no row is lost when others shift.

GitLab pages by offset: a row that is edited or deleted mid-walk pulls the rest forward, and one
slips between two pages. So each request starts again from the last update time. An offset is used
only among rows of one time, and is believed only while the last row read is still in its place.
"""

from collections.abc import Awaitable, Callable
from dataclasses import astuple, dataclass, replace
from datetime import datetime

from ingest.errors import CursorRefused
from ingest.providers.gitlab.rest import Rows
from ingest.transport.json_fields import Json, moment, stamp

# It takes the earliest update time, a page number and a page size.
Fetch = Callable[[str, int, int], Awaitable[Rows]]


@dataclass(frozen=True, slots=True)
class Bookmark:
    """A bookmark comes after the first `count` rows updated at `time`, the last being `last_id`.

    `shifts` counts the times that this row was lost, so that no cursor comes twice.
    """

    time: str = ""
    count: int = 0
    last_id: str = ""
    shifts: int = 0

    @classmethod
    def at(cls, time: datetime | None) -> "Bookmark":
        return cls(stamp(time) if time else "")

    @classmethod
    def parse(cls, cursor: str) -> "Bookmark":
        try:
            time, count, last_id, shifts = cursor.split(" ")
            return cls(time, int(count), last_id, int(shifts))
        except ValueError:
            raise CursorRefused("the stored place in GitLab's list cannot be read") from None

    def __str__(self) -> str:
        return " ".join(map(str, astuple(self)))

    def index_in(self, page: Rows) -> int | None:
        marks = [(str(row.get("id")), _time_of(row)) for row in page.rows]
        mark = self.last_id, self.time
        return marks.index(mark) if mark in marks else None


async def rows_after(fetch: Fetch, bookmark: Bookmark, size: int) -> tuple[Rows, Bookmark | None]:
    """Return the rows that follow the bookmark, and the bookmark that follows them."""
    page = await fetch(bookmark.time, bookmark.count // size + 1, size)
    if page.size < size and bookmark.count >= page.size:
        return await rows_after(fetch, bookmark, page.size)
    skipped = bookmark.count // size * size
    index = bookmark.index_in(page)
    if index is None and bookmark.count:
        if not skipped:
            bookmark = replace(bookmark, shifts=bookmark.shifts + 1)
        # Rows only ever leave, so one that is there now was there when the page was built too.
        elif bookmark.index_in(await fetch(bookmark.time, skipped, 1)) is None:
            return await rows_after(
                fetch, Bookmark(bookmark.time, shifts=bookmark.shifts + 1), size
            )
    fresh = page.rows if index is None else page.rows[index + 1 :]
    return replace(page, rows=fresh), _end_of(page.rows, skipped, bookmark)


def _end_of(rows: list[Json], skipped: int, start: Bookmark) -> Bookmark | None:
    times = list(map(_time_of, rows))
    if not (dated := [index for index, time in enumerate(times) if time]):
        return None
    last = dated[-1]
    time = times[last]
    count = skipped + last + 1 if time == start.time else times.count(time)
    return Bookmark(time, count, str(rows[last].get("id")), start.shifts)


def _time_of(row: Json) -> str:
    time = moment(row.get("updated_at"))
    return stamp(time) if time else ""
