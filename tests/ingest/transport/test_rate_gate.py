from datetime import UTC, datetime, timedelta

from ingest.transport import rate_gate
from ingest.transport.rate_gate import RateGate, spending
from model.sync.budget import Budget, GateState, Urgency


class StoredGate:
    def __init__(self):
        self.asked, self.shut_until, self.budget = 0, None, None

    async def state(self):
        self.asked += 1
        return self._state()

    async def observe(self, budget):
        self.budget = budget
        return self._state()

    async def shut(self, seconds):
        self.shut_until = datetime.now(UTC) + timedelta(seconds=seconds)
        return False

    def _state(self):
        now = datetime.now(UTC)
        return GateState(self.shut_until, self.budget, now, 0, None), now


async def test_a_gate_that_was_just_open_is_asked_again_only_with_cause(monkeypatch):
    monkeypatch.setattr(rate_gate, "FRESH_SECONDS", 600)
    gate = RateGate(stored := StoredGate(), "the provider", timedelta(seconds=15))
    with spending(Urgency.BULK):
        assert not await gate.wait_needed()
        with spending(Urgency.LIVE):
            await gate.observe(Budget(100, 5, 3600, datetime.now(UTC) + timedelta(hours=1), 1))
            assert not await gate.wait_needed()
        assert stored.asked == 1
        assert await gate.wait_needed(), "what is left is kept for more urgent work"
        with spending(Urgency.LIVE):
            await gate.shut(60)
            assert await gate.wait_needed()


async def test_the_gate_is_asked_once_for_each_request_and_anew_for_new_work(monkeypatch):
    monkeypatch.setattr(rate_gate, "FRESH_SECONDS", 600)
    gate = RateGate(stored := StoredGate(), "the provider", timedelta(seconds=15))
    with spending(Urgency.LIVE):
        await gate.until_open()
        await gate.until_open()
        await gate.admit()
        assert stored.asked == 2
        await stored.shut(60)
        assert await gate.wait_needed(), "another process has shut it"
