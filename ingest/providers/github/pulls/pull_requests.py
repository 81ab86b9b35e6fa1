"""Opens agents' pull requests at GitHub, and reads the feedback on them."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from gql import GraphQLRequest

from ingest.advice import Advice
from ingest.errors import Declined, UnexpectedReply
from ingest.providers.github.access import Access, Api
from ingest.providers.github.partial import found
from ingest.providers.github.pulls import queries
from ingest.providers.github.pulls.activity import activity_in
from ingest.providers.github.pulls.advice import pull_advice
from ingest.providers.github.pulls.job_logs import job_log
from ingest.providers.github.pulls.plain_text import plain_body, plain_title
from ingest.providers.github.responses import failure, is_miss
from ingest.providers.github.settings import GitHubSettings
from ingest.providers.github.tickets.mutations import Mutations, declining_denials
from ingest.providers.github.tickets.permissions import Permissions
from ingest.providers.github.translate import handle_of, scope_of
from ingest.transport.graphql import Answer, connection_in
from ingest.transport.http import HttpContext
from ingest.transport.json_fields import Json, dig, nodes
from ingest.transport.nested import complete
from model.items.item import PullRequestState
from model.items.keys import Handle, ScopeName
from model.pulls.activity import FailedCheck, NewPullRequest, OpenedPullRequest, PullActivity

_GIVE_ACCESS = (
    "give the credential's user the Write role and its token the scope repo or write access to"
    " Pull requests, or give the App write access to Pull requests and read access to Contents"
)


class GitHubPullRequests:
    def __init__(
        self,
        settings: GitHubSettings,
        access: Access,
        http_context: HttpContext,
        mutations: Mutations,
        find_scope: Callable[[ScopeName], Awaitable[ScopeName | None]],
    ) -> None:
        self._settings = settings
        self._access = access
        self._http_context = http_context
        self._mutations = mutations
        self._find_scope = find_scope
        self._permissions = Permissions(settings.rest_url)

    async def is_public(self, scope: ScopeName) -> bool:
        """An internal repository counts, since everyone in the enterprise may read it."""
        _, repository = await self._repository(scope, queries.VISIBILITY)
        return bool(repository["visibility"] != "PRIVATE")

    async def latest_from(self, scope: ScopeName, branch: str) -> OpenedPullRequest | None:
        async def after(cursor: str | None) -> Json:
            _, page = await self._repository(scope, queries.PULLS_FROM, branch=branch, after=cursor)
            return connection_in(page, "pullRequests")

        await complete(newest_first := await after(None), after)
        own = [_opened(each) for each in nodes(newest_first) if not each["isCrossRepository"]]
        return min(own, key=lambda each: each.state is not PullRequestState.OPEN, default=None)

    async def open(self, scope: ScopeName, pull: NewPullRequest) -> OpenedPullRequest:
        with declining_denials(_GIVE_ACCESS):
            api, repository = await self._repository(scope, queries.VISIBILITY)
            created = await self._mutations.send(
                api.graphql,
                queries.CREATE,
                repositoryId=repository["id"],
                headRefName=pull.branch,
                baseRefName=pull.base,
                title=plain_title(pull.title),
                body=plain_body(pull.body),
                draft=False,
            )
        if not created.get("pullRequest"):
            raise UnexpectedReply("it has no pull request")
        return _opened(created["pullRequest"])

    async def activity(self, handle: Handle) -> PullActivity | None:
        assert handle.key
        if not (asked := await self._ask(handle.scope, queries.ACTIVITY, number=handle.key.number)):
            return None
        api, answer = asked
        return await activity_in(answer, api, self._permissions, self._http_context)

    async def log_tail(self, handle: Handle, check: FailedCheck) -> str:
        assert check.log_source
        repo = handle.scope.repo
        rest = (await self._access.api_for(repo)).rest
        return await job_log(rest, self._settings.rest_url / "repos" / repo, check.log_source)

    async def advice(self, scopes: Sequence[ScopeName]) -> list[Advice]:
        return await pull_advice(self._settings, self._access, scopes)

    async def _repository(
        self, scope: ScopeName, query: GraphQLRequest, **variables: Any
    ) -> tuple[Api, Json]:
        asked = await self._ask(scope, query, **variables)
        if not asked or not (repository := found(asked[1], "repository")):
            raise Declined(f"GitHub no longer has {scope.repo}, or hides it from the credential")
        return asked[0], repository

    async def _ask(
        self, scope: ScopeName, query: GraphQLRequest, **variables: Any
    ) -> tuple[Api, Answer] | None:
        """Ask the repository that has the scope's id, even if another has taken its name."""
        if asked := await self._ask_by_name(scope, query, variables):
            return asked
        renamed = await self._find_scope(scope)
        return await self._ask_by_name(renamed, query, variables) if renamed else None

    async def _ask_by_name(
        self, scope: ScopeName, query: GraphQLRequest, variables: Json
    ) -> tuple[Api, Answer] | None:
        api, (owner, _, name) = await self._access.api_for(scope.repo), scope.repo.partition("/")
        answer = await api.graphql.execute(query, owner=owner, name=name, **variables)
        if repository := dig(answer.data, "repository"):
            is_it = scope.provider_id in (None, scope_of(repository).provider_id)
            return (api, answer) if is_it else None
        if errors := [each for each in answer.errors if not is_miss(each)]:
            raise failure(errors)
        return None


def _opened(pull: Json) -> OpenedPullRequest:
    return OpenedPullRequest(
        handle=handle_of(pull),
        url=pull["url"],
        state=PullRequestState(pull["state"]),
        body=pull["body"],
    )
