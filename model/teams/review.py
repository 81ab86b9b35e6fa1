"""Decides what becomes of each difference between a provider's team and the catalog's.

A difference follows the team's policy unless it has a hold. A hold lasts for as long as the
difference exists and the provider's value stays the same. Every act of a person only changes the
holds; `review` then says what follows.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from model.teams.drift import TEXT_FIELDS, Drift, Fields, Part, part_of, value_of
from model.teams.team import SyncPolicy


class Reason(StrEnum):
    PENDING = "PENDING"
    APPROVED = "APPROVED"
    DISMISSED = "DISMISSED"
    # A person changed the catalog, and the provider changed nothing.
    EDITED = "EDITED"


@dataclass(frozen=True, slots=True)
class Hold:
    """`value` is the provider's. `change_id` names the change that a person decided."""

    reason: Reason
    value: Any
    change_id: str | None = None


Holds = Mapping[Part, Hold]


@dataclass(frozen=True, slots=True)
class Outcome:
    applied: list[Drift]
    pending: list[Drift]
    holds: dict[Part, Hold]


_WITHOUT_A_HOLD = {SyncPolicy.AUTO: Reason.APPROVED, SyncPolicy.FLAG: Reason.PENDING}


def review(policy: SyncPolicy, drifts: Iterable[Drift], holds: Holds) -> Outcome:
    outcome = Outcome([], [], {})
    for drift in drifts:
        hold = holds.get(drift.part)
        if not hold or hold.value != drift.new_value:
            if policy is SyncPolicy.MANUAL:
                continue
            hold = Hold(_WITHOUT_A_HOLD[policy], drift.new_value)
        if hold.reason is Reason.APPROVED:
            outcome.applied.append(drift)
            continue
        outcome.holds[drift.part] = hold
        if hold.reason is Reason.PENDING:
            outcome.pending.append(drift)
    return outcome


def after_decision(holds: Holds, change_ids: Mapping[Part, str], reason: Reason) -> Holds:
    """Approve or dismiss these parts, each of which is pending or dismissed."""
    return {
        part: Hold(reason, hold.value, change_ids[part]) if part in change_ids else hold
        for part, hold in holds.items()
    }


def after_edit(
    holds: Holds, before: Sequence[Drift], after: Iterable[Drift], reason: Reason
) -> Holds:
    """Hold the differences that an edit made. A provider's new name stays its own change."""
    earlier = {drift.part: drift for drift in before}
    made = {
        drift.part: Hold(reason, drift.new_value)
        for drift in after
        if drift.part not in earlier
        or (drift != earlier[drift.part] and drift.part.field not in TEXT_FIELDS)
    }
    return {**holds, **made}


def after_policy(holds: Holds, old: SyncPolicy, new: SyncPolicy) -> Holds:
    """A new policy takes over what was pending. AUTO also undoes edits, but no dismissal."""
    if old is new:
        return holds
    released: Collection[Reason] = (
        (Reason.PENDING, Reason.EDITED) if new is SyncPolicy.AUTO else (Reason.PENDING,)
    )
    return {part: hold for part, hold in holds.items() if hold.reason not in released}


def after_merge(holds: Holds, drifts: Iterable[Drift], policy: SyncPolicy) -> Holds:
    """A merge applies nothing, so what was ignored is dismissed if the new `policy` is AUTO."""
    if policy is not SyncPolicy.AUTO:
        return holds
    return {drift.part: Hold(Reason.DISMISSED, drift.new_value) for drift in drifts} | dict(holds)


def after_rename(observed: Fields, holds: Holds, former: str, name: str) -> tuple[Fields, Holds]:
    """Give a repository or project key its new name, which is then no change to review."""
    old, new = former.lower(), name.lower()
    observed, moved = dict(observed), dict(holds)
    for field, title in (("repo_patterns", new), ("project_keys", name)):
        if field not in observed:
            continue
        entries = observed[field] = dict(observed[field])
        if old in entries and new not in entries:
            entries[new] = entries.pop(old) | {"title": title}
        if hold := moved.pop(part_of(field, old), None):
            part = part_of(field, new)
            moved.setdefault(part, replace(hold, value=value_of(observed, part)))
    return observed, moved
