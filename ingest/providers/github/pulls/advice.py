"""Checks for `laneway doctor`, without writing, that agents' pull requests would work."""

from collections.abc import Sequence

from yarl import URL

from ingest.advice import Advice
from ingest.errors import Forbidden
from ingest.providers.github.access import Access
from ingest.providers.github.settings import GitHubSettings
from ingest.providers.github.tickets.advice import rights_in, token_scopes_of, why_refused
from ingest.transport.http import Http
from model.items.keys import ScopeName

_UNKNOWN_RIGHTS = Advice(
    "GitHub does not say what a fine-grained token may do: check that it has write access to Pull"
    " requests. In a private repository it reads no check runs, so their failures reach no agent"
)
_CHECK_PERMISSIONS = {"checks": "Checks", "statuses": "Commit statuses"}


async def pull_advice(
    settings: GitHubSettings, access: Access, scopes: Sequence[ScopeName]
) -> list[Advice]:
    token_scopes = None if access.is_app else await token_scopes_of(settings, access)
    advice = [_UNKNOWN_RIGHTS] if not access.is_app and token_scopes is None else []
    for scope in scopes:
        api = await access.api_for(scope.repo)
        repository = await rights_in(api.graphql, scope)
        if fault := why_refused(access, scope, repository, token_scopes, "pull_requests"):
            refusal = f"GitHub would refuse pull requests in {scope.repo}: {fault}"
            advice.append(Advice(refusal, must_fix=True))
            continue
        unread = _unread_by_app(access, scope) if access.is_app else []
        if not await _reads_actions(api.rest, settings.rest_url / "repos" / scope.repo):
            unread.append("Actions")
        if unread:
            advice.append(
                Advice(
                    f"Agents will miss failed checks or their logs in {scope.repo}: give the"
                    f" credential read access to {', '.join(unread)}"
                )
            )
    return advice


def _unread_by_app(access: Access, scope: ScopeName) -> list[str]:
    granted = access.permissions_at(scope.repo.partition("/")[0]) or {}
    return [title for name, title in _CHECK_PERMISSIONS.items() if name not in granted]


async def _reads_actions(rest: Http, repository_url: URL) -> bool:
    """Listing runs takes the same permission as reading a log, and needs no job to exist."""
    try:
        await rest.send("GET", repository_url / "actions/runs", params={"per_page": 1})
    except Forbidden:
        return False
    return True
