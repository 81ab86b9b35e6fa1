"""Compares providers' teams with the catalog's, and applies or flags each difference."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import UUID

from model.teams import drift, review
from model.teams.drift import LIST_FIELDS, TEXT_FIELDS, Drift, Fields, Part
from model.teams.review import Holds
from model.teams.team import SyncPolicy


@dataclass(frozen=True, slots=True)
class TeamOrigin:
    """`curated` has the fields that follow this origin; each of its entries has a tenure's `id`."""

    id: UUID
    team_id: UUID
    policy: SyncPolicy
    curated: Fields
    observed: Fields
    holds: Holds

    @property
    def drifts(self) -> list[Drift]:
        return drift.drifts(self.curated, self.observed)


@dataclass
class Reconciliation:
    # These are new names and descriptions, by team.
    texts: defaultdict[UUID, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    # These tenures end, begin or get a new title.
    closed: list[UUID] = field(default_factory=list)
    opened: list[dict[str, Any]] = field(default_factory=list)
    titles: dict[UUID, str] = field(default_factory=dict)
    # These are by origin.
    holds: dict[UUID, Holds] = field(default_factory=dict)
    pending: dict[UUID, Sequence[Drift]] = field(default_factory=dict)


def reconcile(
    origins: Sequence[TeamOrigin],
    now: datetime,
    first_seen: Container[tuple[UUID, str]] = (),
    first_seen_parts: Container[Part] = (),
) -> Reconciliation:
    """Date what is added from now, or from the beginning if it or its list is first seen."""
    result = Reconciliation()
    for origin in origins:
        outcome = review.review(origin.policy, origin.drifts, origin.holds)
        result.holds[origin.id], result.pending[origin.id] = outcome.holds, outcome.pending
        result.titles.update(_new_titles(origin))
        for part in (each.part for each in outcome.applied):
            old, new = drift.content(origin.curated, part), drift.content(origin.observed, part)
            if part.field in TEXT_FIELDS:
                result.texts[origin.team_id][part.field] = new
                continue
            is_first = (origin.id, part.field) in first_seen or part in first_seen_parts
            since = None if is_first else now
            place = {"origin_id": origin.id, "trait": LIST_FIELDS[part.field], "valid_from": since}
            result.closed += [tenure["id"] for tenure in old.values()]
            result.opened += [{"target": target, **entry, **place} for target, entry in new.items()]
    return result


def _new_titles(origin: TeamOrigin) -> Iterator[tuple[UUID, str]]:
    for name in LIST_FIELDS if origin.policy is not SyncPolicy.MANUAL else ():
        for target, entry in origin.observed.get(name, {}).items():
            tenure = origin.curated[name].get(target)
            if tenure and tenure["title"] != entry["title"]:
                yield tenure["id"], entry["title"]
