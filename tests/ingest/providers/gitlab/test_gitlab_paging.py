"""Offset paging over a list that changes between any two requests."""

import asyncio
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.errors import CursorRefused
from ingest.providers.gitlab.paging import Bookmark, rows_after
from ingest.providers.gitlab.rest import Rows
from ingest.transport.json_fields import stamp

START = datetime(2026, 1, 1, tzinfo=UTC)


class Shifting:
    """Before each request, the next of `changes` edits or deletes a row."""

    def __init__(self, seconds, changes=(), cap=100):
        self.times = {id: stamp(START + timedelta(seconds=at)) for id, at in enumerate(seconds)}
        self.changes = list(changes)
        self.cap = cap
        self.requests = 0

    async def fetch(self, since, number, size):
        self.requests += 1
        action, id = self.changes.pop(0) if self.changes else (None, None)
        if action == "delete":
            self.times.pop(id, None)
        elif action == "edit" and id in self.times:
            self.times[id] = stamp(START + timedelta(days=1, seconds=self.requests))
        size = min(size, self.cap)
        order = sorted((time, -id) for id, time in self.times.items() if time >= since)
        rows = [{"id": -id, "updated_at": time} for time, id in order]
        return Rows(
            rows[(number - 1) * size : number * size], number * size < len(rows), size, START
        )

    async def walk(self, sizes):
        bookmark, listed, cursors = Bookmark(), [], set()
        while True:
            page, end = await rows_after(self.fetch, bookmark, sizes[len(cursors) % len(sizes)])
            listed += [row["id"] for row in page.rows]
            if not page.more:
                return listed
            assert str(end) not in cursors
            cursors.add(str(end))
            bookmark = Bookmark.parse(str(end))


seconds = st.lists(st.integers(0, 3), max_size=30)
sizes = st.lists(st.integers(1, 6), min_size=1, max_size=4)
changes = st.lists(st.tuples(st.sampled_from(["edit", "delete", None]), st.integers(0, 29)))


@settings(max_examples=500)
@given(seconds, changes, sizes, st.integers(1, 6))
def test_no_row_is_lost_however_the_others_shift(seconds, changes, sizes, cap):
    listing = Shifting(seconds, changes, cap)
    listed = asyncio.run(listing.walk(sizes))
    assert set(listed) >= set(listing.times)


@given(seconds, sizes, st.integers(1, 6))
def test_a_list_at_rest_gives_each_row_once(seconds, sizes, cap):
    listed = asyncio.run(Shifting(seconds, cap=cap).walk(sizes))
    assert sorted(listed) == list(range(len(seconds)))


@pytest.mark.parametrize(
    ("seconds", "requests"),
    [
        pytest.param(range(991), 10, id="a request brings 99 new rows"),
        pytest.param([0] * 1000, 19, id="rows of one time cost one small check a page"),
    ],
)
async def test_requests_grow_with_pages(seconds, requests):
    listing = Shifting(seconds)
    assert len(await listing.walk([100])) == len(seconds)
    assert listing.requests == requests


def test_an_unreadable_cursor_is_refused_so_that_the_walk_goes_on_by_time():
    with pytest.raises(CursorRefused):
        Bookmark.parse("page=3")
