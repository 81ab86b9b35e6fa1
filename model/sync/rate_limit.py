"""Decides how long a request must wait for its credential's budget."""

from datetime import datetime

from model.sync.budget import Budget, GateState, Urgency

# Each kind of work leaves this share of a budget to the more urgent kinds.
RESERVE = {Urgency.LIVE: 0, Urgency.CHANGES: 0.1, Urgency.BULK: 0.2}
# Where a budget refills all the time, this many requests put webhook reads ahead of sweeps.
HEAD_START = 20


def available(gate: GateState, now: datetime) -> float | None:
    """Return what is left of the budget, or None if the provider states none."""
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
    needed = min(
        budget.limit, budget.cost + budget.limit * _reserved_share(gate, budget, now, urgency)
    )
    if left >= needed:
        return 0
    if budget.resets_at:
        return (budget.resets_at - now).total_seconds()
    return (needed - left) * budget.period / budget.limit


def _reserved_share(gate: GateState, budget: Budget, now: datetime, urgency: Urgency) -> float:
    """Return the share to leave unspent. Bulk work also leaves what sweeps need until a reset."""
    if urgency is Urgency.CHANGES and not budget.resets_at:
        return min(RESERVE[urgency], HEAD_START * budget.cost / budget.limit)
    if urgency is not Urgency.BULK or not budget.resets_at:
        return RESERVE[urgency]
    window_left = min(1, max(0, (budget.resets_at - now).total_seconds() / budget.period))
    return RESERVE[urgency] + gate.sweep_share * window_left
