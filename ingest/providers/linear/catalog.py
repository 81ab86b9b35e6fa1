"""Reads the workspace's teams, their members, and the projects that they work on."""

from collections import defaultdict
from functools import partial

from gql import GraphQLRequest

from ingest.errors import Forbidden
from ingest.providers.linear import queries
from ingest.providers.linear.translate import person_of, project_of
from ingest.transport.graphql import GraphQL, connection_in
from ingest.transport.json_fields import Json, nodes
from ingest.transport.nested import complete
from model.items.item import Person
from model.teams.catalog import Catalog, Held, Holding, ObservedTeam


async def read_catalog(api: GraphQL) -> Catalog:
    """Read each part in requests of its own: a refusal of one would null the whole reply."""
    notes = []

    async def unless_forbidden(
        part: str, query: GraphQLRequest, root: str, inner: str | None = None
    ) -> list[Json] | None:
        try:
            return await _all(api, query, root, inner)
        except Forbidden:
            notes.append(f"Linear's {part} were skipped: the credential may not read them.")
            return None

    if (teams := await unless_forbidden("teams", queries.TEAMS, "teams")) is None:
        return Catalog(complete=False, notes=tuple(notes))
    with_members = await unless_forbidden("team members", queries.MEMBERS, "teams", "members")
    projects = await unless_forbidden("projects", queries.PROJECTS, "projects", "teams")
    members = {team["id"]: _humans(team) for team in with_members or ()}
    holdings = defaultdict(set)
    for project in projects or ():
        for team in nodes(project, "teams"):
            holdings[team["id"]].add(Holding(Held.PROJECT, project["id"]))
    return Catalog(
        teams=tuple(
            ObservedTeam(
                provider_id=team["id"],
                key=team["key"].upper(),
                name=team["name"],
                description=team["description"] or "",
                members=members.get(team["id"]),
                holdings=None if projects is None else tuple(sorted(holdings[team["id"]])),
            )
            for team in teams
        ),
        projects=tuple(map(project_of, projects or ())),
        notes=tuple(notes),
    )


async def _all(api: GraphQL, query: GraphQLRequest, root: str, inner: str | None) -> list[Json]:
    """Read every node of a root list, each with the whole of its `inner` list."""

    async def after(cursor: str | None) -> Json:
        return connection_in((await api.execute(query, after=cursor)).data, root)

    async def inner_after(id: str, name: str, cursor: str) -> Json | None:
        answer = await api.execute(query, filter={"id": {"eq": id}}, inner=cursor)
        return next((node[name] for node in nodes(answer.data, root)), None)

    await complete(found := await after(None), after)
    if inner:
        for node in nodes(found):
            await complete(node[inner], partial(inner_after, node["id"], inner))
    return nodes(found)


def _humans(team: Json) -> tuple[Person, ...]:
    people = (person_of(user) for user in nodes(team, "members") if not user["app"])
    return tuple(sorted(people, key=lambda person: person.identity))
