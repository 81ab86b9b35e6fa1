"""A list that is paged by number alone, while rows come and go."""

from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st

from ingest.providers.gitea.paging import Bookmark, Rows, rows_after
from tests.ingest.steps import equals_provider, seed

NOW = datetime(2026, 1, 1, tzinfo=UTC)
# Before a request: the places of the rows that leave, and how many new ones come.
SHIFTS = st.lists(st.tuples(st.lists(st.integers(0, 99), max_size=12), st.integers(0, 3)))


@given(st.integers(0, 80), st.integers(1, 20), st.integers(1, 20), SHIFTS)
async def test_each_row_that_stays_is_read_once(count, size, cap, shifts):
    ids, newest = list(range(count, 0, -1)), count

    async def fetch(number, limit):
        nonlocal newest
        leaving, coming = shifts.pop() if shifts else ((), 0)
        # Pages so small cannot always overlap, and a row that comes then hides one that left.
        coming *= cap >= 7
        for bookmark in leaving:
            del ids[bookmark : bookmark + 1]
        ids[:0] = range(newest + coming, newest, -1)
        newest += coming
        end = number * min(limit, cap)
        rows = [{"id": id, "created_at": NOW.isoformat()} for id in ids]
        return Rows(rows[end - min(limit, cap) : end], end < len(rows), NOW)

    read, cursor, more = [], None, True
    while more:
        page, bookmark = await rows_after(fetch, Bookmark.parse(cursor), size)
        assert len(page.rows) <= size
        read += [row["id"] for row in page.rows]
        cursor, more = bookmark.cursor, page.more

    assert read == sorted(set(read), reverse=True)
    assert {id for id in ids if id <= count} <= set(read)


async def test_the_real_list_loses_no_issue_when_others_are_deleted_mid_walk(rig, gitea):
    issues = seed(gitea, 12)
    gitea.page_cap = 4
    doomed = issues[-3:]

    async def delete_what_was_read(call):
        if call.name.endswith("shop/issues") and gitea.count("other") > 8 and doomed:
            gitea.delete_issue(doomed.pop())

    gitea.before = delete_what_was_read
    assert await rig.sync() == {}
    assert not doomed
    assert {gitea.key_of(each) for each in issues[:-3]} <= (await rig.board()).keys()
    await rig.sync(full=True)
    assert await equals_provider(rig)
