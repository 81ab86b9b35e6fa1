from datetime import UTC, datetime, timedelta

import pytest

from ingest.errors import CursorRefused, ProviderError
from ingest.source import Page
from ingest.sweeps.segment import Segment
from ingest.transport.batch_size import BatchSize
from model.items.keys import Handle, ScopeName
from model.sync.read import ReadStart
from model.sync.walk import Purpose, Walk, Window

NOW = datetime(2026, 1, 1, tzinfo=UTC)


class Offsets:
    """Six rows, two to a page, whose cursors count from where the list was started."""

    def __init__(self, refused, times):
        self._refused, self._times, self._rows = refused, times, []

    def listings(self, window):
        return ["issues"]

    async def page(self, scope, listing, window, position, size):
        if position.cursor in self._refused:
            raise CursorRefused
        if not position.cursor:
            since = position.reached or NOW
            self._rows = [(n, at) for n, at in enumerate(self._times) if at >= since]
        end = int(position.cursor or 0) + size
        rows, more = self._rows[end - size : end], end < len(self._rows)
        handles = [Handle(str(n)) for n, _ in rows]
        return Page(as_of=NOW, more=more, cursor=str(end), reached=rows[-1][1], handles=handles)


async def never():
    return False


async def listed(source):
    walk = Walk(Purpose.BACKFILL, Window(None))
    segment = Segment(
        ReadStart(1, NOW),
        ScopeName("RIG"),
        walk,
        size=1000,
        page_size=BatchSize(2),
        out_of_budget=never,
    )
    await segment.fetch(source)
    return {handle.provider_id for handle in segment.named}


async def test_a_list_that_starts_afresh_may_give_its_offsets_again():
    source = Offsets({"4"}, [NOW + timedelta(minutes=n) for n in range(6)])
    assert await listed(source) == set("012345")


async def test_starting_afresh_at_the_same_time_for_ever_is_an_error():
    with pytest.raises(ProviderError, match="cursor repeats"):
        await listed(Offsets({"4"}, [NOW] * 6))


class Circular(Offsets):
    async def page(self, scope, listing, window, position, size):
        cursor = "b" if position.cursor == "a" else "a"
        return Page(as_of=NOW, more=True, cursor=cursor, handles=[Handle(cursor)])


async def test_cursors_that_go_round_are_noticed_across_segments():
    async def after(previous):
        walk = previous.walk if previous else Walk(Purpose.BACKFILL, Window(None))
        scope = ScopeName("RIG")
        segment = Segment(
            ReadStart(1, NOW),
            scope,
            walk,
            size=1,
            page_size=BatchSize(2),
            out_of_budget=never,
            previous=previous,
        )
        await segment.fetch(Circular((), []))
        return segment

    second = await after(await after(None))
    with pytest.raises(ProviderError, match="cursor repeats"):
        await after(second)
