"""Reads Jira's catalog: each project is a team, and the users in its roles are the members."""

from collections.abc import Sequence

from ingest.errors import CredentialRefused, Forbidden, ProviderError
from ingest.providers.jira.responses import MissingScope
from ingest.providers.jira.rest import NotFound, Rest, rows
from ingest.providers.jira.translate import person_from, project_from
from ingest.transport.json_fields import Json, dig, objects, text_at
from model.items.item import Person
from model.items.keys import ScopeName
from model.teams.catalog import Catalog, Held, Holding, ObservedTeam

# Cloud puts every installed app in this role.
_APPS_ROLE = "atlassian-addons-project-access"
# Jira says that a permission is lacking with 403, 404 or even 401.
_DENIED = (Forbidden, NotFound, CredentialRefused)
_BROWSE_USERS = "the Browse users and groups permission"
_GROUP_SCOPES = "the token's scopes read:group:jira, read:user:jira and read:avatar:jira"


class Importer:
    """It serves one import, and reads a group only once, however many roles it is in."""

    def __init__(self, rest: Rest) -> None:
        self._rest = rest
        self._groups: dict[str, list[Person] | None] = {}
        self._notes: list[str] = []
        # This is the permission that was lacking for the last unreadable group.
        self._lacking = ""

    async def catalog(self, scopes: Sequence[ScopeName]) -> Catalog:
        teams, projects = [], []
        for scope in scopes:
            if not (raw := await self._rest.project(scope.provider_id or scope.repo)):
                self._notes.append(f"Jira has no project {scope.repo} that the account can see")
                continue
            projects.append(project := project_from(raw))
            teams.append(
                ObservedTeam(
                    provider_id=project.id,
                    key=project.key,
                    name=project.name,
                    description=text_at(raw, "description") or "",
                    project_keys=(project.key,),
                    members=await self._members(project.id, project.key),
                    holdings=(Holding(Held.PROJECT, project.id),),
                )
            )
        # A bad credential also sees denials and empty lists, so make sure that this one is good.
        await self._rest.whoami()
        return Catalog(
            teams=tuple(teams),
            projects=tuple(projects),
            complete=len(teams) == len(scopes),
            notes=tuple(self._notes),
        )

    async def _members(self, id: str, key: str) -> tuple[Person, ...] | None:
        """Return None unless all are known: part of the list would close the other memberships."""
        try:
            actors = await self._actors(id)
        except _DENIED:
            self._notes.append(
                f"the members of {key} were skipped: reading its roles takes the Administer"
                " projects permission"
            )
            return None
        users, grouped = [], []
        for actor in actors:
            if actor.get("actorGroup") or actor.get("type") == "atlassian-group-role-actor":
                if (group := await self._group(actor)) is None:
                    self._notes.append(
                        f"the members of {key} were skipped: reading the group"
                        f" {actor.get('displayName')} takes {self._lacking}"
                    )
                    return None
                grouped += group
            elif user := person_from(actor | {"accountId": dig(actor, "actorUser", "accountId")}):
                users.append(user)
        # A group tells its members' addresses, and a role does not.
        by_identity = {person.identity: person for person in (*users, *grouped)}
        return tuple(by_identity[identity] for identity in sorted(by_identity))

    async def _actors(self, id: str) -> list[Json]:
        roles = await self._rest.get(f"project/{id}/role")
        if not isinstance(roles, dict):
            raise ProviderError("unexpected reply: Jira sent no roles")
        actors = []
        for name, url in roles.items():
            # Only the id is taken: the address may be on a host that refuses this credential.
            if name != _APPS_ROLE and (role := str(url).rpartition("/")[2]).isdecimal():
                actors += objects(dig(await self._rest.get(f"project/{id}/role/{role}"), "actors"))
        return actors

    async def _group(self, actor: Json) -> list[Person] | None:
        id = text_at(actor, "actorGroup", "groupId")
        name = id or text_at(actor, "name") or text_at(actor, "actorGroup", "name") or ""
        if name not in self._groups:
            try:
                self._groups[name] = await self._users_in({"groupId" if id else "groupname": name})
            except _DENIED as refusal:
                self._groups[name] = None
                self._lacking = (
                    _GROUP_SCOPES if isinstance(refusal, MissingScope) else _BROWSE_USERS
                )
        return self._groups[name]

    async def _users_in(self, group: dict[str, str]) -> list[Person]:
        users: list[Json] = []
        while True:
            reply = await self._rest.get("group/member", **group, startAt=len(users), maxResults=50)
            users += (page := rows(reply, "values"))
            if reply.get("isLast", not page):
                break
            if not page:
                raise ProviderError("a group's members have a next page, but this one is empty")
        humans = (user for user in users if user.get("accountType") != "app")
        return list(filter(None, map(person_from, humans)))
