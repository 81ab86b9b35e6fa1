from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from model.sync.budget import Budget, GateState, Urgency
from model.sync.rate_limit import seconds_to_wait

NOW = datetime(2026, 1, 1, tzinfo=UTC)


def after(seconds):
    return NOW + timedelta(seconds=seconds)


def refilling(remaining, observed=0):
    return GateState(None, Budget(3600, remaining), after(observed))


def windowed(remaining, resets):
    return GateState(None, Budget(100, remaining, resets_at=after(resets)), NOW)


@pytest.mark.parametrize(
    ("gate", "webhook", "bulk"),
    [
        pytest.param(GateState(), 0, 0, id="no budget is stated"),
        pytest.param(GateState(after(30)), 30, 30, id="shut"),
        pytest.param(GateState(after(-1)), 0, 0, id="open again"),
        pytest.param(refilling(0), 1, 721, id="a refilling budget waits only for what it needs"),
        pytest.param(refilling(0, observed=-10), 0, 711, id="and counts what has come back"),
        pytest.param(windowed(50, 900), 0, 0, id="plenty"),
        pytest.param(windowed(20, 900), 0, 900, id="the reserve is for webhooks"),
        pytest.param(windowed(0, 900), 900, 900, id="spent until the reset"),
        pytest.param(windowed(0, -1), 0, 0, id="whole again after it"),
    ],
)
def test_wait(gate, webhook, bulk):
    assert seconds_to_wait(gate, NOW, Urgency.LIVE) == pytest.approx(webhook)
    assert seconds_to_wait(gate, NOW, Urgency.BULK) == pytest.approx(bulk)


@pytest.mark.parametrize(
    ("gate", "changes", "bulk"),
    [
        pytest.param(windowed(20, 900), 0, 900, id="changes go on where bulk work waits"),
        pytest.param(windowed(10, 900), 900, 900, id="and leave the rest to webhooks"),
        pytest.param(replace(windowed(40, 1800), sweep_share=0.4), 0, 1800, id="half an hour's"),
        pytest.param(replace(windowed(40, 900), sweep_share=0.4), 0, 0, id="a quarter's"),
        pytest.param(refilling(0), 21, 721, id="where it refills, webhooks have a head start"),
    ],
)
def test_bulk_work_leaves_what_sweeps_need(gate, changes, bulk):
    assert seconds_to_wait(gate, NOW, Urgency.CHANGES) == pytest.approx(changes)
    assert seconds_to_wait(gate, NOW, Urgency.BULK) == pytest.approx(bulk)
