"""Reads and writes the periods for which teams have their members, projects and repositories."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.store.teams.directory import CatalogChange
from model.teams.team import Tenure
from model.teams.tenures import STATED_STRENGTH, StatedTenure

sql = Statements(__file__)


async def of_teams(tx: Transaction, team_ids: Sequence[UUID]) -> list[list[Tenure]]:
    by_team = defaultdict(list)
    for row in await tx.rows(sql.of_teams, team_ids):
        by_team[row["team_id"]].append(Tenure(**row))
    return [by_team[id] for id in team_ids]


async def team_of(tx: Transaction, id: UUID | None) -> Any:
    return await tx.value("SELECT team_id FROM tenure WHERE id = $1", id)


async def ended(tx: Transaction, id: UUID) -> Row | None:
    """Return its title and its team's name, if it has ended."""
    return await tx.row(sql.ended, id)


async def of_same_project(tx: Transaction, tenure: Tenure) -> set[UUID]:
    return set(await tx.column(sql.same_project, tenure.team_id, tenure.id))


async def add(
    change: CatalogChange, team_id: UUID, stated: Sequence[StatedTenure], since: datetime | None
) -> None:
    """Add the tenures. One that a person stated before for the same target ends at `since`."""
    replaced = await change.tx.column(sql.stated_before, team_id, stated)
    await change.tx.rows(sql.add, team_id, stated, since, STATED_STRENGTH, replaced)
    await change.tx.rows(sql.end, replaced, since)


async def end(change: CatalogChange, tenures: Iterable[Tenure], at: datetime | None) -> None:
    """End the tenures at that time, or delete them if there is none."""
    await change.tx.rows(sql.end, [each.id for each in tenures], at)
