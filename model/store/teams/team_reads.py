"""The catalog of teams and items' attributions, as the API shows them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, NoReturn
from uuid import UUID

from model.errors import Refused
from model.store.db.database import Store
from model.store.db.statements import Statements
from model.store.db.transaction import Row, Transaction
from model.store.items.details import by_owner
from model.store.teams import directory
from model.teams import tenures
from model.teams.ladder import is_tied
from model.teams.team import DriftStatus, TeamHeading, TeamName, Tenure, Trait
from model.teams.team_names import id_in, meant_by
from model.teams.tenures import Listed
from model.text import storable

sql = Statements(__file__)


async def called(tx: Transaction, texts: Sequence[str]) -> list[TeamName]:
    """Return the names, current or former, that may be meant by these ids or keys."""
    keys = [storable(text).strip() for text in texts]
    return [TeamName(**row) for row in await tx.rows(sql.called, list(map(id_in, texts)), keys)]


async def one(tx: Transaction, text: str) -> Row | None:
    id = meant_by(text, await called(tx, [text]))
    return (await by_id(tx, [id]))[id] if id else None


async def required(tx: Transaction, text: str) -> UUID:
    return meant_by(text, await called(tx, [text])) or _refuse_unknown(text)


async def in_filter(tx: Transaction, texts: Sequence[str]) -> set[UUID]:
    """The id of a deleted team is no error: it matches nothing.

    A merged team's id stays beside its survivor's, for a subscription that resumes from before.
    """
    names = await called(tx, texts)
    ids = {meant_by(text, names) or id_in(text) or _refuse_unknown(text) for text in texts}
    return ids | {name.id for name in names if name.id and name.team_id in ids}


def _refuse_unknown(text: str) -> NoReturn:
    if id_in(text):
        raise Refused("that team does not exist; it may have been deleted")
    raise Refused(f"no team has the id or key {text.strip()[:100]!r}")


async def former_names(tx: Transaction, ids: Sequence[UUID]) -> list[list[Row]]:
    return await by_owner(tx, sql.former_names, ids)


async def headings(tx: Transaction) -> list[TeamHeading]:
    return [TeamHeading(**row) for row in await tx.rows(sql.headings)]


async def project_called(tx: Transaction, text: str) -> Row | None:
    """By key, or else by name or id."""
    found = await tx.rows(sql.projects_called, text)
    if len(found := [row for row in found if row["key"].lower() == text.lower()] or found) > 1:
        keys = ", ".join(f"{row['key']} at {row['host']}" for row in found)
        raise Refused(f"several projects are called {text!r}: {keys}")
    return found[0] if found else None


async def every(tx: Transaction) -> list[Row]:
    return await tx.rows(sql.every)


async def by_id(tx: Transaction, ids: Collection[UUID | None]) -> dict[UUID | None, Row]:
    return {row["id"]: row for row in await tx.rows(sql.by_id, list(ids))}


async def of_items(tx: Transaction, ids: Sequence[UUID]) -> list[Row | None]:
    return [next(iter(rows), None) for rows in await by_owner(tx, sql.of_items, ids)]


async def attributions(tx: Transaction, ids: Sequence[UUID]) -> list[list[Row]]:
    return await by_owner(tx, sql.attributions, ids)


async def origins(tx: Transaction, ids: Sequence[UUID]) -> list[list[Row]]:
    return await by_owner(tx, sql.origins, ids)


async def listed(tx: Transaction, ids: Sequence[UUID]) -> list[list[Listed]]:
    """Return each team's members and ownership."""
    known_as = dict(map(tuple, await aliases(tx)))
    by_team = defaultdict(list)
    for row in await tx.rows(sql.tenures, ids):
        by_team[row["team_id"]].append(Tenure(**row))
    return [tenures.listed(by_team[id], known_as) for id in ids]


async def listed_with(tx: Transaction, tenure_id: UUID | None) -> Listed | None:
    """Return the member or ownership that this open record is part of."""
    [rows] = await listed(tx, [await tx.value(sql.team_of_tenure, tenure_id)])
    return next((row for row in rows for each in row.current if each.id == tenure_id), None)


async def mirrored(tx: Transaction, tenure_ids: Sequence[UUID]) -> list[bool]:
    found = set(await tx.column(sql.mirrored, tenure_ids))
    return [id in found for id in tenure_ids]


async def fallbacks(tx: Transaction) -> list[Row]:
    return await tx.rows(sql.fallbacks)


async def fallbacks_of(tx: Transaction, team_ids: Sequence[UUID]) -> list[list[Row]]:
    return await by_owner(tx, sql.fallbacks_of, team_ids)


async def matched_by(tx: Transaction, fallback_ids: Sequence[UUID]) -> list[int]:
    """Count the items that have each fallback among their candidates."""
    counts = dict(map(tuple, await tx.rows(sql.matched_by, fallback_ids)))
    return [counts.get(id, 0) for id in fallback_ids]


async def aliases(tx: Transaction) -> list[Row]:
    return await tx.rows(directory.sql.aliases)


async def bots(tx: Transaction) -> list[str]:
    return await tx.column(directory.sql.bots)


async def projects(tx: Transaction) -> list[Row]:
    return await tx.rows(sql.projects)


async def imports(tx: Transaction) -> dict[UUID, Row]:
    """By connection."""
    return {row["connection_id"]: row for row in await tx.rows(sql.imports)}


async def shared_repos(tx: Transaction, store: Store) -> list[dict[str, Any]]:
    """Those that people set either way, and the mirrored ones that teams tie for."""
    catalog = await directory.current(tx, store)
    tied = {
        repo: True
        for repo, *site in await tx.rows(sql.scopes)
        if is_tied(
            record
            for record in catalog.naming(Trait.REPO, repo)
            if record.site in (None, tuple(site)) and record.holds_at(None)
        )
    }
    return [
        {"repo": repo, "shared": shared, "by_default": repo not in catalog.sharing}
        for repo, shared in sorted((tied | dict(catalog.sharing)).items())
    ]


async def drift(
    tx: Transaction, status: DriftStatus | None, ids: Sequence[str] | None = None
) -> list[Row]:
    return await tx.rows(sql.drift, status, ids)
