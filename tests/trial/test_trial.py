from dataclasses import replace

import pytest

from tests.trial.expected import Card, differences, unmet
from tests.trial.trial import run_trial
from tests.trial.work import Change

FAULTS = [
    "deliveries dropped",
    "deliveries repeated",
    "deliveries delayed",
    "deliveries reordered",
    "requests that met: throttle",
    "requests that met: outage",
    "requests that met: expired token",
    "requests that met: stale search",
    "requests that met: hang",
    "hangs reported",
    "deletions during downtime",
    "replies late",
    "servers killed",
    "PostgreSQL crashes",
    "subscriber cut off",
]
CARD = Card(False, "Item 1, take 2", ("bug",), "TODO", (("BLOCKS", "RIG-2"),))


# On a busy machine it comes close to the usual limit.
@pytest.mark.timeout(420)
async def test_the_board_converges_whatever_fails(gitea_server):
    report = await run_trial(gitea_server, seed=1, operations=400)
    assert not report.failures
    assert report.wrong["the audit"] == 0
    assert [fault for fault in FAULTS if not report.tally[fault]] == []
    assert report.tally["links compared"]
    assert report.tally["changes checked before the sweep"]


async def test_without_the_order_guard_the_trial_fails(gitea_server):
    report = await run_trial(gitea_server, seed=1, operations=0, guarded=False)
    assert any(failure.startswith("after the race") for failure in report.failures)
    assert any("went back in time" in failure for failure in report.failures)


@pytest.mark.parametrize(
    ("found", "said"),
    [
        ({}, "RIG-1 is missing"),
        ({"RIG-1": CARD, "OPS-1": CARD}, "OPS-1 is extra"),
        ({"RIG-1": replace(CARD, lane="DONE")}, "RIG-1 has lane 'DONE', not 'TODO'"),
        ({"RIG-1": replace(CARD, links=())}, "RIG-1 has links ()"),
    ],
)
def test_any_difference_is_told(found, said):
    [line] = differences({"RIG-1": CARD}, found)
    assert line.startswith(said)


@pytest.mark.parametrize(
    ("title", "met"), [(CARD.title, True), ("Item 1, take 3", False), (None, False)]
)
def test_a_change_is_met_only_by_its_own_title(title, met):
    assert bool(unmet([Change("Item 1", title)], {"RIG-1": CARD})) is not met
