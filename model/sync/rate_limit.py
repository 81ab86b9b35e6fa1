"""How long a request must wait for its credential's budget."""

from datetime import datetime

from model.sync.budget import Budget, GateState, Urgency

# The share of a budget that each kind of work leaves to the kinds before it.
RESERVE = {Urgency.LIVE: 0, Urgency.CHANGES: 0.1, Urgency.BULK: 0.2}
# Where a budget refills all the time, this many requests put webhook reads ahead of sweeps.
HEAD_START = 20


def available(gate: GateState, now: datetime) -> float | None:
    """None where the provider states no budget."""
    budget = gate.budget
    if not budget or not gate.observed_at:
        return None
    if budget.resets_at:
        return budget.limit if now >= budget.resets_at else budget.remaining
    refilled = (now - gate.observed_at).total_seconds() * budget.limit / budget.period
    return min(budget.limit, budget.remaining + refilled)


def seconds_to_wait(gate: GateState, now: datetime, urgency: Urgency) -> float:
    if gate.shut_until and gate.shut_until > now:
        return (gate.shut_until - now).total_seconds()
    budget, left = gate.budget, available(gate, now)
    if not budget or left is None:
        return 0
    needed = min(budget.limit, budget.cost + budget.limit * _kept(gate, budget, now, urgency))
    if left >= needed:
        return 0
    if budget.resets_at:
        return (budget.resets_at - now).total_seconds()
    return (needed - left) * budget.period / budget.limit


def _kept(gate: GateState, budget: Budget, now: datetime, urgency: Urgency) -> float:
    """Where nothing comes back before a reset, bulk work also leaves what sweeps need till then."""
    if urgency is Urgency.CHANGES and not budget.resets_at:
        return min(RESERVE[urgency], HEAD_START * budget.cost / budget.limit)
    if urgency is not Urgency.BULK or not budget.resets_at:
        return RESERVE[urgency]
    window_left = min(1, max(0, (budget.resets_at - now).total_seconds() / budget.period))
    return RESERVE[urgency] + gate.sweep_share * window_left
