"""Reads and writes what providers last showed of their teams, and the changes that are flagged."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import asdict
from typing import Any
from uuid import UUID

from model.store.db.statements import Statements
from model.store.db.transaction import Transaction
from model.store.teams.directory import CatalogChange
from model.sync.scope import Connection
from model.teams.drift import LIST_FIELDS, TEXT_FIELDS, Drift, Part
from model.teams.drift_decisions import FlaggedChange
from model.teams.reconciliation import Reconciliation, TeamOrigin
from model.teams.review import Hold, Reason
from model.teams.team import DriftStatus, SyncPolicy

sql = Statements(__file__)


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


async def at_site(tx: Transaction, at: Connection) -> list[TeamOrigin]:
    team_ids = dict(map(tuple, await tx.rows(sql.at_site, at.provider, at.host)))
    return [each for each in await load(tx, set(team_ids.values())) if each.id in team_ids]


async def set_observed(change: CatalogChange, origins: Sequence[TeamOrigin]) -> None:
    await change.tx.rows(sql.set_observed, [{"id": o.id, "observed": o.observed} for o in origins])


async def save(change: CatalogChange, result: Reconciliation) -> None:
    for statement, given in (
        (sql.describe, [{"id": id, **texts} for id, texts in result.texts.items()]),
        (sql.close, result.closed),
        (sql.open, result.opened),
        (sql.retitle, [{"id": id, "title": title} for id, title in result.titles.items()]),
    ):
        if given:
            await change.tx.rows(statement, given)
    holds = [
        {"id": id, "holds": [part._asdict() | asdict(hold) for part, hold in holds.items()]}
        for id, holds in result.holds.items()
    ]
    await change.tx.rows(sql.set_holds, holds)
    pending = [_drift_row(id, each) for id, drifts in result.pending.items() for each in drifts]
    await change.tx.rows(sql.flag, list(result.pending), pending)


async def flagged(tx: Transaction, change_ids: Sequence[str] | None) -> dict[str, FlaggedChange]:
    """Return these changes, or all that are pending."""
    return {
        row["change_id"]: FlaggedChange(**row) for row in await tx.rows(sql.flagged, change_ids)
    }


async def set_status(
    change: CatalogChange, change_ids: Collection[str], status: DriftStatus
) -> None:
    await change.tx.rows(sql.set_status, list(change_ids), status)


def _hold(stored: dict[str, Any]) -> tuple[Part, Hold]:
    hold = Hold(Reason(stored["reason"]), stored["value"], stored["change_id"])
    return Part(stored["field"], stored["target"]), hold


def _drift_row(origin_id: UUID, found: Drift) -> dict[str, Any]:
    columns = asdict(found)
    return {"origin_id": origin_id, **columns.pop("part")._asdict(), **columns}
