"""Checks, without writing, that GitLab would take writes and that agents can be assigned."""

from collections.abc import AsyncIterator, Mapping, Sequence

from ingest.advice import Advice
from ingest.errors import Forbidden
from ingest.providers.gitlab.responses import Invalid, NoSuchRoute, NotFound
from ingest.providers.gitlab.rest import Rest
from ingest.providers.gitlab.tickets.users import REPORTER, Users
from ingest.transport.json_fields import Json
from model.items.keys import ScopeName


async def advise_on_writes(
    rest: Rest, users: Users, scopes: Sequence[ScopeName], accounts: Sequence[str]
) -> list[Advice]:
    found, agents = await advise_on_token(rest), {}
    for account in accounts:
        user = await users.with_account(account)
        if not user:
            found.append(Advice(f"GitLab has no user {account}; check the username", True))
        elif user.get("state", "active") != "active":
            found.append(Advice(f"{account} is {user['state']}; reactivate the user", True))
        else:
            agents[str(user["id"])] = account
    for scope in scopes:
        if project := await rest.project(scope):
            found += [each async for each in _of_the_project(users, scope, project, agents)]
    return found


async def advise_on_token(rest: Rest) -> list[Advice]:
    """An OAuth token cannot read its own scopes, and a fine-grained one lists none."""
    try:
        scopes = (await rest.one(("personal_access_tokens", "self"))).get("scopes") or ()
    except (Forbidden, Invalid, NoSuchRoute, NotFound):
        scopes = ()
    if "api" in scopes:
        return []
    if not scopes or "granular" in scopes:
        return [Advice("GitLab does not say what this token may do; writes need the api scope")]
    return [Advice("the token may only read; make one with the api scope", must_fix=True)]


async def _of_the_project(
    users: Users, scope: ScopeName, project: Json, agents: Mapping[str, str]
) -> AsyncIterator[Advice]:
    my_id = await users.my_id()
    levels = await users.levels(scope, [my_id, *agents])
    if project.get("archived"):
        yield Advice(f"{scope.repo} is archived, so it takes no writes; unarchive it", True)
    if levels[my_id] < REPORTER and not (await users.me()).get("is_admin"):
        yield Advice(
            f"the token may not label, close or assign the issues of {scope.repo}; make its user"
            " a Reporter there",
            must_fix=True,
        )
    for id, account in agents.items():
        if not levels[id]:
            # Whoever can read a project can be assigned, though GitLab's page offers only members.
            yield Advice(
                f"{account} is no member of {scope.repo}; add the user, so that issues there can"
                " be assigned to it",
                must_fix=project.get("visibility", "private") == "private",
            )
