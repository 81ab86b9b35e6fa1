"""Reads groups as teams: their direct members, and the projects in and below them."""

from collections import defaultdict
from collections.abc import Sequence

from ingest.errors import Forbidden, ProviderError
from ingest.providers.gitlab.people import people
from ingest.providers.gitlab.responses import NotFound
from ingest.providers.gitlab.rest import Rest
from ingest.providers.gitlab.translate import project_at
from ingest.transport.json_fields import Json, dig, text_at
from model.items.item import Person, Project
from model.items.keys import ScopeName
from model.teams.catalog import Catalog, Holding, ObservedTeam, OwnershipKind

# New rows then come last, and shift none.
_BY_ID = {"order_by": "id", "sort": "asc"}
# Below this is "minimal access", which lets a person see the group and do nothing in it.
_GUEST = 10


async def projects_under(rest: Rest, owner: str) -> list[Json]:
    """List a group tree's or a user's projects in full form, which alone shows a due deletion."""
    try:
        return await _projects_of_group(rest, owner, archived="false")
    except NotFound:
        pass
    try:
        return await rest.every(("users", owner, "projects"), archived="false", **_BY_ID)
    except NotFound:
        raise ProviderError(
            f"GitLab has no group or user {owner} that this token can see; check the name, and"
            " give the token access to it"
        ) from None


async def read_catalog(rest: Rest, scopes: Sequence[ScopeName]) -> Catalog:
    """Read the whole tree of each top-level group that has one of these projects."""
    reading = _Import(rest)
    lost = []
    for scope in scopes:
        if scope.provider_id in reading.projects:
            continue
        if project := await rest.project(scope):
            await reading.take(project)
        else:
            lost.append(scope.repo)
    for path in lost:
        if _top_of(path) not in reading.tried:
            reading.complete = False
            reading.notes.append(f"The groups of {path} were skipped: the token cannot see it.")
    return Catalog(
        teams=tuple(sorted(reading.teams, key=lambda team: team.key)),
        projects=tuple(sorted(reading.projects.values(), key=lambda project: project.key)),
        complete=reading.complete,
        notes=tuple(reading.notes),
    )


class _Import:
    def __init__(self, rest: Rest) -> None:
        self._rest = rest
        self.teams: list[ObservedTeam] = []
        self.projects: dict[str, Project] = {}
        self.tried: set[str] = set()
        self.notes: list[str] = []
        self.complete = True

    async def take(self, row: Json) -> None:
        top = _top_of(self._add_project(row).key)
        if top in self.tried or dig(row, "namespace", "kind") == "user":
            return
        self.tried.add(top)
        try:
            groups = [await self._rest.one(("groups", top), with_projects="false")]
        except (Forbidden, NotFound):
            self.complete = False
            self.notes.append(f"The group {top} was skipped: the token may not read it.")
            return
        id = str(groups[0]["id"])
        try:
            groups += await self._rest.every(("groups", id, "descendant_groups"), **_BY_ID)
        except (Forbidden, NotFound):
            self.complete = False
            self.notes.append(f"The subgroups of {top} were skipped: the token may not read them.")
        held = await self._holdings(id, top)
        for group in groups:
            path = group["full_path"].lower()
            self.teams.append(
                ObservedTeam(
                    provider_id=str(group["id"]),
                    key=path,
                    name=text_at(group, "name") or path,
                    description=text_at(group, "description") or "",
                    members=await self._members(str(group["id"]), path),
                    holdings=None if held is None else tuple(sorted(held[path])),
                )
            )

    def _add_project(self, row: Json) -> Project:
        project = project_at(str(row["id"]), row["path_with_namespace"], text_at(row, "name"))
        self.projects[project.id] = project
        return project

    async def _holdings(self, id: str, top: str) -> defaultdict[str, list[Holding]] | None:
        """Return holdings by group. All groups above a project hold it, the deepest most."""
        try:
            rows = await _projects_of_group(self._rest, id, simple="true")
        except (Forbidden, NotFound):
            self.notes.append(f"The projects of {top} were skipped: the token may not list them.")
            return None
        held = defaultdict(list)
        for project in map(self._add_project, rows):
            parts = project.key.split("/")
            for depth in range(1, len(parts)):
                held["/".join(parts[:depth])].append(
                    Holding(OwnershipKind.PROJECT, project.id, depth)
                )
        return held

    async def _members(self, id: str, path: str) -> tuple[Person, ...] | None:
        """List direct members only: inherited ones would put everyone at the top in every team."""
        try:
            rows = await self._rest.every(("groups", id, "members"))
        except (Forbidden, NotFound):
            self.notes.append(f"The members of {path} were skipped: the token may not read them.")
            return None
        return people([row for row in rows if _takes_part(row)])


async def _projects_of_group(rest: Rest, group: str, **options: str) -> list[Json]:
    options |= {"include_subgroups": "true", "with_shared": "false"}
    return await rest.every(("groups", group, "projects"), **options, **_BY_ID)


def _takes_part(member: Json) -> bool:
    active = (member.get("state") or "active") == "active"
    return active and (member.get("access_level") or _GUEST) >= _GUEST


def _top_of(path: str) -> str:
    return path.partition("/")[0]
