"""Decides when sweeps come, which scopes they take, and what they read."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from model.sync.scope import Scope
from model.sync.sweep import ChangedItem

# With the reads of what they find, sweeps then take about half of a budget.
MOST_SHARE = 0.45


def stretched(wanted: float, cost: float | None) -> float:
    """Return the seconds between sweeps, if the budget takes `cost` seconds to make up for one."""
    return max(wanted, (cost or 0) / MOST_SHARE)


def due_scopes(scopes: Sequence[Scope], now: datetime) -> list[Scope]:
    """Take all healthy scopes when the first is due by the clock, since they share requests.

    One that is new, failing or asked for goes by itself.
    """
    due = [scope for scope in scopes if scope.sweep_due_at <= now]
    routine = (s for s in due if not s.failures and not s.requests and (s.watermark or s.owner))
    if not any(routine):
        return due
    return [scope for scope in scopes if not scope.failures or scope.sweep_due_at <= now]


def lagging(scopes: Sequence[Scope], margin: timedelta) -> list[Scope]:
    """Return the scopes so far behind most others that one list for all would be too long."""
    marks = [scope.watermark for scope in scopes if scope.watermark]
    if not marks:
        return []
    limit = sorted(marks)[len(marks) // 2] - margin
    return [scope for scope in scopes if scope.watermark and scope.watermark < limit]


def needs_read(change: ChangedItem, stored_at: datetime | None, watermark: datetime) -> bool:
    """Say whether to read a listed item. `stored_at` is its mirrored update time, if any.

    What is newer than the watermark is read even if the times agree: they may be in whole seconds,
    and a second edit within one does not show. What is older was listed by the last sweep too,
    unless the list lagged.
    """
    if not change.at or not stored_at:
        return True
    return change.at >= watermark or change.at > stored_at
