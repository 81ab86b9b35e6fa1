"""Checks for `laneway doctor`, without writing, that GitHub would take Laneway's writes."""

from collections.abc import Sequence

from ingest.advice import Advice
from ingest.providers.github.access import Access
from ingest.providers.github.partial import found
from ingest.providers.github.settings import GitHubSettings
from ingest.providers.github.tickets import queries
from ingest.providers.github.tickets.assignable import assignable_user, why_unassignable
from ingest.transport.graphql import GraphQL
from ingest.transport.json_fields import Json, text_at
from model.items.keys import ScopeName

_MAY_PUSH = ("WRITE", "MAINTAIN", "ADMIN")
_UNKNOWN_RIGHTS = Advice(
    "GitHub does not say what a fine-grained token may do: check that it has write access to Issues"
)


async def write_advice(
    settings: GitHubSettings, access: Access, scopes: Sequence[ScopeName], accounts: Sequence[str]
) -> list[Advice]:
    advice, token_scopes = [], None
    if not access.is_app:
        token_scopes = await token_scopes_of(settings, access)
        advice += [_UNKNOWN_RIGHTS] if token_scopes is None else []
    for scope in scopes:
        api = await access.api_for(scope.repo)
        repository = await rights_in(api.graphql, scope)
        fault = why_refused(access, scope, repository, token_scopes, "issues")
        faults = [f"GitHub would refuse writes in {scope.repo}: {fault}"] if fault else []
        for account in accounts if repository else ():
            if not await assignable_user(api.graphql, scope.repo, account):
                faults.append(why_unassignable(scope.repo, account))
        advice += [Advice(each, must_fix=True) for each in faults]
    return advice


async def rights_in(api: GraphQL, scope: ScopeName) -> Json | None:
    owner, _, name = scope.repo.partition("/")
    return found(await api.execute(queries.RIGHTS, owner=owner, name=name), "repository")


def why_refused(
    access: Access,
    scope: ScopeName,
    repository: Json | None,
    token_scopes: set[str] | None,
    app_permission: str,
) -> str | None:
    """Say why GitHub would refuse a write for which an App needs `app_permission`."""
    if not repository:
        return "give the credential access to it"
    if repository["isArchived"]:
        return "it is archived"
    if access.is_app:
        owner = scope.repo.partition("/")[0]
        return _fault_of_app(access.permissions_at(owner), owner, app_permission)
    return _fault_of_token(repository, token_scopes)


async def token_scopes_of(settings: GitHubSettings, access: Access) -> set[str] | None:
    """Return a classic token's scopes. No other kind of token has the header."""
    reply = await (await access.api_for()).rest.send("GET", settings.rest_url / "rate_limit")
    listed = reply.headers.get("X-OAuth-Scopes")
    return None if listed is None else {each.strip() for each in listed.split(",")}


def _fault_of_app(permissions: Json | None, owner: str, needed: str) -> str | None:
    if permissions is None:
        return f"install the App on {owner}"
    if text_at(permissions, needed) != "write":
        title = needed.replace("_", " ").capitalize()
        return f"give the App write access to {title}, and accept that in its settings at {owner}"
    return None


def _fault_of_token(repository: Json, token_scopes: set[str] | None) -> str | None:
    if repository["viewerPermission"] not in _MAY_PUSH:
        return (
            "give the token's user the Write role, without which GitHub also does not say who may"
            " instruct an agent"
        )
    enough = {"repo"} if repository["isPrivate"] else {"repo", "public_repo"}
    if token_scopes is not None and token_scopes.isdisjoint(enough):
        return "give the token the scope repo"
    return None
