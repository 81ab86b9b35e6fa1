"""Checks, without writing, that merge requests can be opened and their jobs' logs read."""

from collections.abc import Iterator, Sequence

from ingest.advice import Advice
from ingest.providers.gitlab.rest import Rest
from ingest.providers.gitlab.tickets.advice import advise_on_token
from ingest.providers.gitlab.tickets.users import DEVELOPER, Users
from ingest.transport.json_fields import Json
from model.items.keys import ScopeName


async def advise_on_merge_requests(
    rest: Rest, users: Users, scopes: Sequence[ScopeName]
) -> list[Advice]:
    found, my_id = await advise_on_token(rest), await users.my_id()
    is_admin = bool((await users.me()).get("is_admin"))
    for scope in scopes:
        if project := await rest.project(scope):
            may_open = is_admin or (await users.levels(scope, [my_id]))[my_id] >= DEVELOPER
            found += [Advice(text, must_fix=True) for text in _faults(scope, project, may_open)]
    return found


def _faults(scope: ScopeName, project: Json, may_open: bool) -> Iterator[str]:
    """A Developer may read every job's log, so that takes no check of its own."""
    if project.get("archived"):
        yield f"{scope.repo} is archived, so it takes no merge requests; unarchive it"
    if project.get("merge_requests_access_level") == "disabled":
        yield f"{scope.repo} has merge requests switched off; switch them on in its settings"
    if not may_open:
        yield (
            f"the token may not open merge requests in {scope.repo}; make its user a Developer"
            " there"
        )
