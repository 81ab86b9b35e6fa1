from types import SimpleNamespace

import pytest

from model.services import bursts
from model.services.bursts import BURST, MOST_PAUSES, Bursts


@pytest.mark.parametrize(
    ("arrivals", "pauses"),
    [([BURST - 1, BURST], 1), ([BURST, BURST, 0, BURST], 3), ([BURST] * 100, MOST_PAUSES)],
)
async def test_reads_make_way_while_a_burst_lasts_but_not_for_ever(monkeypatch, arrivals, pauses):
    counter, left = Bursts(), list(arrivals)

    async def sleep(_):
        counter.count(left.pop(0))

    monkeypatch.setattr(bursts, "asyncio", SimpleNamespace(sleep=sleep))
    await counter.make_way()
    assert len(arrivals) - len(left) == pauses
