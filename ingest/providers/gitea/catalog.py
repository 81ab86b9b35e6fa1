"""Reads organisations' teams, their members, and the mirrored repositories they may push to."""

from collections import defaultdict
from collections.abc import Sequence

from ingest.errors import Forbidden
from ingest.providers.gitea.people import people
from ingest.providers.gitea.responses import NotFound
from ingest.providers.gitea.rest import Rest, in_repository, rows_in
from ingest.transport.json_fields import Json, dig, text_at
from model.items.item import Person
from model.items.keys import ScopeName
from model.teams.catalog import Catalog, Holding, ObservedTeam, OwnershipKind

_STRENGTH = {"write": 1, "admin": 2}


async def read_catalog(rest: Rest, scopes: Sequence[ScopeName]) -> Catalog:
    repos_by_owner = defaultdict(list)
    for scope in scopes:
        repos_by_owner[scope.repo.partition("/")[0]].append(scope.repo)
    observed: list[ObservedTeam] = []
    notes, whole = [], True
    for owner, repos in sorted(repos_by_owner.items()):
        try:
            teams = await _teams(rest, owner)
        except Forbidden:
            notes.append(
                f"The teams of {owner} were skipped: give the token the scope read:organization,"
                " and make its user a member."
            )
            whole = False
            continue
        held = await _holdings(rest, repos) if teams else {}
        taken = [_observed(team, await _members(rest, team), held) for team in teams]
        if closed := [team.name for team in taken if team.members is None]:
            notes.append(
                f"The members of {', '.join(closed)} in {owner} were skipped: Gitea shows them only"
                " to the team's own members and to the organisation's owners."
            )
        observed += taken
    return Catalog(teams=tuple(observed), complete=whole, notes=tuple(notes))


async def _teams(rest: Rest, owner: str) -> list[Json]:
    """List the teams but Owners, a role that holds every repository. A person has no teams."""
    try:
        teams = await rest.every(("orgs", owner, "teams"))
    except NotFound:
        return []
    return [team for team in teams if team.get("permission") != "owner"]


async def _members(rest: Rest, team: Json) -> tuple[Person, ...] | None:
    try:
        return people(await rest.every(("teams", team["id"], "members")))
    except (Forbidden, NotFound):
        return None


async def _holdings(rest: Rest, repos: Sequence[str]) -> dict[int, list[Holding]]:
    """Return holdings by team id. Any reader may list a repository's teams; few, the reverse."""
    held = defaultdict(list)
    for repo in repos:
        try:
            teams = rows_in(await rest.get(in_repository(repo, "teams")))
        except NotFound:
            continue
        for team in teams:
            if strength := _strength(team):
                held[team["id"]].append(Holding(OwnershipKind.REPO, repo, strength))
    return held


def _strength(team: Json) -> int:
    """Rank a team that was given this repository above one that has them all."""
    levels = (team.get("permission"), dig(team, "units_map", "repo.code"))
    strength = max(_STRENGTH.get(level or "", 0) for level in levels)
    return (
        strength + len(_STRENGTH)
        if strength and not team.get("includes_all_repositories")
        else strength
    )


def _observed(
    team: Json, members: tuple[Person, ...] | None, held: dict[int, list[Holding]]
) -> ObservedTeam:
    return ObservedTeam(
        provider_id=str(team["id"]),
        key=team["name"].lower(),
        name=team["name"],
        description=text_at(team, "description") or "",
        members=members,
        holdings=tuple(sorted(held.get(team["id"], ()))),
    )
