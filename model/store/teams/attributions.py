"""Loads what decides each item's team, and stores the candidates that the ladder gives."""

from collections.abc import Collection, Mapping
from typing import Any
from uuid import UUID

from model.items.item import Person, Project
from model.links.link import Relation
from model.store.db.changes import Change
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.teams.attribution import AttributionFacts
from model.teams.team import AttributionSource, Linked, Subject

sql = Statements(__file__)


async def facts(tx: Transaction, ids: Collection[UUID]) -> dict[UUID, AttributionFacts]:
    rows = await tx.rows(sql.subjects, list(ids))
    items = {
        row["id"]: AttributionFacts(subject, [], row["candidates"])
        for row, subject in zip(rows, await tx.meanwhile(_subject, rows), strict=True)
    }
    with_links = [row["id"] for row in rows if row["has_links"]]
    for link in await tx.rows(sql.linked, with_links) if with_links else ():
        items[link["source_id"]].links.append(
            Linked(
                id=link["id"],
                provider=link["provider"],
                key=link["key"],
                relation=Relation(link["relation"]),
                source=AttributionSource(link["source"] or AttributionSource.UNASSIGNED),
                team_id=link["team_id"],
            )
        )
    return items


async def put(change: Change, candidates: Mapping[UUID, list[dict[str, Any]]]) -> None:
    if candidates:
        await change.write(sql.put, list(candidates), list(candidates.values()), items=candidates)


async def linking_to(tx: Transaction, ids: Collection[UUID]) -> set[UUID]:
    return set(await tx.column(sql.linking_to, list(ids))) if ids else set()


def _subject(row: Row) -> Subject:
    project = row["project"]
    return Subject(
        site=(row["provider"], row["host"]),
        prefix=row["repo"],
        in_repository=row["in_repository"],
        is_pull=row["is_pull"],
        native_team_id=row["native_team_id"],
        project=project and Project(**project),
        assignees=tuple(Person(**person) for person in row["assignees"]),
        closed_at=row["closed_at"],
    )
