"""Providers' teams beside the catalog's: applies what was observed, or flags the difference."""

from collections import defaultdict
from collections.abc import AsyncIterator, Collection, Container, Iterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import asdict, dataclass, replace
from typing import Any
from uuid import UUID

from model.store.db.changes import Change
from model.store.db.statements import Statements
from model.store.db.transaction import Transaction
from model.sync.scope import Connection
from model.teams import drift, review
from model.teams.drift import LIST_FIELDS, TEXT_FIELDS, Drift, Fields, Part
from model.teams.review import Hold, Holds, Reason
from model.teams.team import SyncPolicy

sql = Statements(__file__)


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


async def load(tx: Transaction, team_ids: Collection[UUID]) -> list[TeamOrigin]:
    held: defaultdict[tuple[UUID, str], dict[str, Any]] = defaultdict(dict)
    for tenure in await tx.rows(sql.open_tenures, list(team_ids)):
        held[tenure["origin_id"], tenure["trait"]][tenure["target"]] = tenure
    return [
        TeamOrigin(
            row["id"],
            row["team_id"],
            SyncPolicy(row["policy"]),
            {field: row[field] for field in TEXT_FIELDS if row["leads"]}
            | {field: held[row["id"], trait] for field, trait in LIST_FIELDS.items()},
            row["observed"],
            dict(map(_hold, row["holds"])),
        )
        for row in await tx.rows(sql.of_teams, list(team_ids))
    ]


async def reconcile(
    change: Change, origins: Sequence[TeamOrigin], first_seen: Container[tuple[UUID, str]] = ()
) -> None:
    """Store what the review makes of these origins' differences and holds.

    What is added counts from now, but from the beginning if its origin and field are `first_seen`.
    """
    applied, pending, holds = [], [], []
    for origin in origins:
        outcome = review.review(origin.policy, origin.drifts, origin.holds)
        applied += [(origin, each.part) for each in outcome.applied]
        pending += [_change(origin, each) for each in outcome.pending]
        stored = [part._asdict() | asdict(hold) for part, hold in outcome.holds.items()]
        holds.append({"id": origin.id, "holds": stored})
    await _apply(change, applied, first_seen)
    if retitled := [each for origin in origins for each in _new_titles(origin)]:
        await change.tx.rows(sql.retitle, retitled)
    await change.tx.rows(sql.hold, holds)
    await change.tx.rows(sql.flag, [origin.id for origin in origins], pending)


@asynccontextmanager
async def editing(
    change: Change, team_id: UUID, reason: Reason = Reason.EDITED
) -> AsyncIterator[None]:
    """Whatever a person changes of the team inside this is not taken for the provider's change."""
    before = {origin.id: origin.drifts for origin in await load(change.tx, [team_id])}
    yield
    edited = [
        replace(each, holds=review.after_edit(each.holds, before[each.id], each.drifts, reason))
        for each in await load(change.tx, [team_id])
    ]
    await reconcile(change, edited)


async def follow_rename(change: Change, at: Connection, former: str, name: str) -> None:
    """Call it once the tenures have the scope's new name."""
    team_ids = dict(map(tuple, await change.tx.rows(sql.at_site, at.provider, at.host)))
    renamed = []
    for origin in await load(change.tx, set(team_ids.values())):
        if origin.id in team_ids:
            observed, holds = review.after_rename(origin.observed, origin.holds, former, name)
            renamed.append(replace(origin, observed=observed, holds=holds))
    await change.tx.rows(sql.observe, [{"id": o.id, "observed": o.observed} for o in renamed])
    await reconcile(change, renamed)


async def _apply(
    change: Change,
    parts: Sequence[tuple[TeamOrigin, Part]],
    first_seen: Container[tuple[UUID, str]],
) -> None:
    texts: defaultdict[UUID, dict[str, Any]] = defaultdict(dict)
    closed, opened = [], []
    for origin, part in parts:
        old, new = drift.content(origin.curated, part), drift.content(origin.observed, part)
        if part.field in TEXT_FIELDS:
            texts[origin.team_id] |= {"id": origin.team_id, part.field: new}
            continue
        since = None if (origin.id, part.field) in first_seen else change.now
        place = {"origin_id": origin.id, "trait": LIST_FIELDS[part.field], "valid_from": since}
        closed += [tenure["id"] for tenure in old.values()]
        opened += [{"target": target, **entry, **place} for target, entry in new.items()]
    for statement, given in (
        (sql.describe, list(texts.values())),
        (sql.close, closed),
        (sql.open, opened),
    ):
        if given:
            await change.tx.rows(statement, given)


def _new_titles(origin: TeamOrigin) -> Iterator[dict[str, Any]]:
    for field in LIST_FIELDS if origin.policy is not SyncPolicy.MANUAL else ():
        for target, entry in origin.observed.get(field, {}).items():
            tenure = origin.curated[field].get(target)
            if tenure and tenure["title"] != entry["title"]:
                yield {"id": tenure["id"], "title": entry["title"]}


def _hold(stored: dict[str, Any]) -> tuple[Part, Hold]:
    hold = Hold(Reason(stored["reason"]), stored["value"], stored["change_id"])
    return Part(stored["field"], stored["target"]), hold


def _change(origin: TeamOrigin, found: Drift) -> dict[str, Any]:
    columns = asdict(found)
    return {"origin_id": origin.id, **columns.pop("part")._asdict(), **columns}
