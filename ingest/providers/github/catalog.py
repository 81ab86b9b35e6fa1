"""Reads organisations' teams, their members, and the repositories that they may push to."""

from collections.abc import Mapping

from ingest.errors import Forbidden
from ingest.providers.github import queries
from ingest.providers.github.lists import fill
from ingest.providers.github.partial import found
from ingest.providers.github.people import person_of
from ingest.transport.graphql import GraphQL, connection_in
from ingest.transport.json_fields import Json, nodes, objects
from ingest.transport.nested import complete
from model.teams.catalog import Catalog, Holding, ObservedTeam, OwnershipKind

_STRENGTH = {"WRITE": 1, "MAINTAIN": 2, "ADMIN": 3}


async def read_catalog(api_by_owner: Mapping[str, GraphQL]) -> Catalog:
    observed: list[ObservedTeam] = []
    notes, whole = [], True
    for owner, api in api_by_owner.items():
        try:
            teams = await _teams(api, owner)
        except Forbidden:
            notes.append(_skipped("teams", owner))
            whole = False
            continue
        # Each list has requests of its own: a refusal of either would null the whole team.
        for nested in (queries.MEMBERS, queries.HOLDINGS):
            try:
                await fill(api, nested, teams)
            except Forbidden:
                notes.append(_skipped(f"teams' {nested.path[0]}", owner))
                teams = [team | {nested.path[0]: None} for team in teams]
        observed += map(_observed, teams)
    return Catalog(teams=tuple(observed), complete=whole, notes=tuple(notes))


async def _teams(api: GraphQL, owner: str) -> list[Json]:
    """List the owner's teams. A person's account has none."""

    async def after(cursor: str | None) -> Json:
        answer = await api.execute(queries.TEAMS, owner=owner, after=cursor)
        organisation = found(answer, "organization")
        return connection_in(organisation or {}, "teams") if organisation or cursor else {}

    await complete(teams := await after(None), after)
    return nodes(teams)


def _observed(team: Json) -> ObservedTeam:
    members, repositories = team["members"], team["repositories"]
    people = sorted(map(person_of, nodes(members)), key=lambda person: person.identity)
    holdings = sorted(
        Holding(
            OwnershipKind.REPO, edge["node"]["nameWithOwner"].lower(), _STRENGTH[edge["permission"]]
        )
        for edge in objects(repositories and repositories["edges"])
        if edge["permission"] in _STRENGTH
    )
    return ObservedTeam(
        provider_id=team["id"],
        key=team["slug"],
        name=team["name"],
        description=team["description"] or "",
        members=None if members is None else tuple(people),
        holdings=None if repositories is None else tuple(holdings),
    )


def _skipped(part: str, owner: str) -> str:
    return (
        f"The {part} of {owner} were skipped: give a token the scope read:org, or an App read"
        " access to the organisation's Members."
    )
