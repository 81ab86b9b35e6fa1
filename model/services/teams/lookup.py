"""Finds the team, project or tenure that a person means, and lists what the catalog implies."""

from collections.abc import Sequence
from typing import Any, NoReturn
from uuid import UUID

from model.errors import Refused
from model.store.db.database import Store
from model.store.db.transaction import Row, Transaction
from model.store.teams import directory, team_reads, tenures
from model.teams.ladder import is_tied
from model.teams.team import Trait
from model.teams.team_names import id_in, meant_by
from model.teams.tenures import Listed, listed


async def one(tx: Transaction, text: str) -> Row | None:
    id = meant_by(text, await team_reads.called(tx, [text]))
    return (await team_reads.by_id(tx, [id]))[id] if id else None


async def required(tx: Transaction, text: str) -> UUID:
    return meant_by(text, await team_reads.called(tx, [text])) or _refuse_unknown(text)


async def in_filter(tx: Transaction, texts: Sequence[str]) -> set[UUID]:
    """Return the ids of the teams that a filter names. A deleted team's id just matches nothing.

    A merged team's id stays beside its survivor's, for a subscription that resumes from before.
    """
    names = await team_reads.called(tx, texts)
    ids = {meant_by(text, names) or id_in(text) or _refuse_unknown(text) for text in texts}
    return ids | {name.id for name in names if name.id and name.team_id in ids}


async def project_called(tx: Transaction, text: str) -> Row | None:
    """Find a project by its key, or else by its name or id."""
    found = await team_reads.projects_called(tx, text)
    if len(found := [row for row in found if row["key"].lower() == text.lower()] or found) > 1:
        keys = ", ".join(f"{row['key']} at {row['host']}" for row in found)
        raise Refused(f"several projects are called {text!r}: {keys}")
    return found[0] if found else None


async def members_and_ownership(tx: Transaction, team_ids: Sequence[UUID]) -> list[list[Listed]]:
    aliases = dict(map(tuple, await team_reads.aliases(tx)))
    return [listed(each, aliases) for each in await tenures.of_teams(tx, team_ids)]


async def listed_with(tx: Transaction, tenure_id: UUID | None) -> Listed | None:
    """Return the member or ownership that this open record is part of."""
    [rows] = await members_and_ownership(tx, [await tenures.team_of(tx, tenure_id)])
    return next((row for row in rows for each in row.current if each.id == tenure_id), None)


async def shared_repos(tx: Transaction, store: Store) -> list[dict[str, Any]]:
    """Return those that people set either way, and the mirrored ones that teams tie for."""
    catalog = await directory.current(tx, store)
    tied = {
        repo: True
        for repo, site in await team_reads.scope_sites(tx)
        if is_tied(
            record
            for record in catalog.naming(Trait.REPO, repo)
            if record.site in (None, site) and record.holds_at(None)
        )
    }
    return [
        {"repo": repo, "shared": shared, "by_default": repo not in catalog.sharing}
        for repo, shared in sorted((tied | dict(catalog.sharing)).items())
    ]


def _refuse_unknown(text: str) -> NoReturn:
    if id_in(text):
        raise Refused("that team does not exist; it may have been deleted")
    raise Refused(f"no team has the id or key {text.strip()[:100]!r}")
