"""Runs items through the ladder and stores what differs. Nothing else writes an attribution."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any
from uuid import UUID

from model.items.item import Person, Project
from model.links.link import Relation
from model.store.board import cards
from model.store.db.changes import Change
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.store.teams import directory
from model.sync.read import LoggedCard
from model.teams import ladder
from model.teams.directory import Directory
from model.teams.team import AttributionSource, Candidate, Linked, Subject

sql = Statements(__file__)


async def refresh(
    change: Change, ids: Collection[UUID], changed: Collection[UUID] = ()
) -> set[UUID]:
    """Attribute these items, then those that link to one that `changed` or came out differently.

    Returns the items whose candidates differ from the stored ones. Their cards must be settled.
    """
    altered: set[UUID] = set()
    if not ids:
        return altered
    tx = change.tx
    catalog = await directory.current(tx, change.store)
    while ids:
        differing = await _attribute(tx, catalog, ids)
        altered |= differing
        lenders, changed = [*differing.union(changed)], ()
        ids = set(await tx.column(sql.borrowers, lenders)).difference(ids) if lenders else ()
    return altered


async def settle(
    change: Change, ids: Collection[UUID], changed: Collection[UUID] = ()
) -> list[LoggedCard]:
    """`cards.settle`, for items whose teams may have changed too."""
    altered = await refresh(change, ids, changed)
    return await cards.settle(change, altered.union(ids), altered.union(changed))


async def _attribute(tx: Transaction, catalog: Directory, ids: Collection[UUID]) -> set[UUID]:
    rows = await tx.rows(sql.subjects, list(ids))
    subjects = {row["id"]: _subject(row) for row in rows}
    linked = defaultdict(list)
    for link in await tx.rows(sql.linked, list(ids)):
        source, team_id = link["source"], link["team_id"]
        if target := subjects.get(link["id"]):
            # Its stored team may be about to change. Without links it gives all that it can lend.
            own = ladder.candidates(target, (), catalog)[0]
            source, team_id = own.source, own.team_id
        linked[link["source_id"]].append(
            Linked(
                id=link["id"],
                provider=link["provider"],
                key=link["key"],
                relation=Relation(link["relation"]),
                source=AttributionSource(source or AttributionSource.UNASSIGNED),
                team_id=team_id,
            )
        )
    differing = {}
    for row in rows:
        id = row["id"]
        found = list(map(_stored, ladder.candidates(subjects[id], linked.get(id, ()), catalog)))
        if found != row["candidates"]:
            differing[id] = found
    if differing:
        await tx.rows(sql.put, list(differing), list(differing.values()))
    return set(differing)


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


def _stored(candidate: Candidate) -> dict[str, Any]:
    team_id = candidate.team_id and str(candidate.team_id)
    return {"source": candidate.source, "team_id": team_id, "evidence": candidate.evidence}
