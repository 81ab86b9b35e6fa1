"""Opens agents' merge requests, and reads what was said and checked on them."""

from collections.abc import Sequence
from dataclasses import replace

from ingest.advice import Advice
from ingest.errors import Declined, Forbidden
from ingest.forge import LOG_TAIL_BYTES
from ingest.providers.gitlab.kinds import MERGE_REQUEST
from ingest.providers.gitlab.pulls.advice import advise_on_merge_requests
from ingest.providers.gitlab.pulls.checks import Checks
from ingest.providers.gitlab.pulls.concurrently import both
from ingest.providers.gitlab.pulls.conversation import Conversation
from ingest.providers.gitlab.pulls.job_log import without_markup
from ingest.providers.gitlab.pulls.states import is_conflicting, state_of
from ingest.providers.gitlab.pulls.text import plain_description, plain_title
from ingest.providers.gitlab.responses import Conflict, Invalid, NotFound
from ingest.providers.gitlab.rest import MOST_PER_PAGE, UNCACHED, Rest, Route, project_route
from ingest.providers.gitlab.tickets.edits import edits_of
from ingest.providers.gitlab.tickets.routes import item_route
from ingest.providers.gitlab.tickets.users import Users
from ingest.providers.gitlab.translate import envelope_of
from ingest.transport.graphql import GraphQL
from ingest.transport.http import HttpContext
from ingest.transport.json_fields import Json, text_at
from ingest.transport.recheck import recheck
from model.items.item import PullRequestState
from model.items.keys import Handle, ScopeName
from model.pulls.activity import FailedCheck, NewPullRequest, OpenedPullRequest, PullActivity


class GitLabPullRequests:
    def __init__(
        self, rest: Rest, graphql: GraphQL, users: Users, http_context: HttpContext
    ) -> None:
        self._rest = rest
        self._graphql = graphql
        self._users = users
        self._http_context = http_context
        self._checks = Checks(rest)

    async def is_public(self, scope: ScopeName) -> bool:
        """Anyone who can sign in may read an internal project."""
        return (await self._rest.one(project_route(scope))).get("visibility") != "private"

    async def latest_from(self, scope: ScopeName, branch: str) -> OpenedPullRequest | None:
        listed = await self._rest.every(_list_route(scope), source_branch=branch, **UNCACHED)
        own = [it for it in listed if it.get("source_project_id") == it["project_id"]]
        latest = max(own, key=lambda it: (_is_open(it), it["iid"]), default=None)
        return _opened(latest, scope) if latest else None

    async def open(self, scope: ScopeName, pull: NewPullRequest) -> OpenedPullRequest:
        fields = {
            "source_branch": pull.branch,
            "target_branch": pull.base,
            "title": plain_title(pull.title),
            "description": plain_description(pull.body),
        }
        try:
            return _opened(await self._rest.write("POST", _list_route(scope), fields), scope)
        except Forbidden:
            raise Declined(
                "GitLab refused the merge request; give the token the api scope and the Developer"
                " role, and check that the project is not archived and has merge requests on"
            ) from None
        except NotFound:
            raise Declined("GitLab no longer has the project, or the token cannot see it") from None
        except (Conflict, Invalid) as error:
            raise Declined(str(error)) from None

    async def activity(self, handle: Handle) -> PullActivity | None:
        try:
            request = await self._with_merge_status(item_route(handle))
            found = envelope_of(MERGE_REQUEST, request, handle.scope.repo).handle
            if handle.provider_id not in (None, found.provider_id):
                return None
            activity = PullActivity(
                state=state_of(request),
                url=request["web_url"],
                head_sha=text_at(request, "sha") or "",
                base_ref=request["target_branch"],
            )
            if not _is_open(request):
                return activity
            activity, checks = await both(
                self._with_conversation(activity, found), self._checks.failed(request)
            )
        except NotFound:
            return None
        return replace(activity, conflicting=is_conflicting(request), failed_checks=checks)

    async def log_tail(self, handle: Handle, check: FailedCheck) -> str:
        """Return nothing for a log that was erased, or that the token may not read."""
        if not check.log_source:
            return ""
        route = *project_route(handle.scope), "jobs", check.log_source, "trace"
        try:
            trace = await self._rest.download_tail(route, LOG_TAIL_BYTES)
        except (Forbidden, NotFound):
            return ""
        if len(trace.encode()) >= LOG_TAIL_BYTES:
            # The first line was cut, perhaps in the middle of its markup.
            trace = trace.partition("\n")[2] or trace
        return without_markup(trace)

    async def advice(self, scopes: Sequence[ScopeName]) -> list[Advice]:
        return await advise_on_merge_requests(self._rest, self._users, scopes)

    async def _with_merge_status(self, route: Route) -> Json:
        """Reading a merge request starts the check for conflicts, whose result comes later."""
        request = await self._rest.one(route)

        async def read_again(_: Sequence[Json]) -> None:
            request.update(await self._rest.one(route))

        await recheck(self._http_context, [request], _is_undecided, read_again)
        return request

    async def _with_conversation(self, activity: PullActivity, handle: Handle) -> PullActivity:
        # A review writes its notes before its state, so this order never finds the state alone.
        route = item_route(handle)
        reviewers = await self._rest.page((*route, "reviewers"), 1, MOST_PER_PAGE)
        discussions = await self._rest.every_despite_deletions((*route, "discussions"))
        conversation = Conversation(discussions, reviewers.rows)
        assert handle.key
        edits = await edits_of(self._graphql, handle.key, notes := conversation.notes)
        people = [*(note.get("author") for note in notes), *(it.by for it in edits.values())]
        actors = await self._users.actors(handle.scope, people)
        return replace(
            activity,
            change_requests=conversation.change_requests(edits, actors),
            threads=conversation.threads(edits, actors),
            comments=conversation.comments(edits, actors),
        )


def _list_route(scope: ScopeName) -> Route:
    return *project_route(scope), MERGE_REQUEST.resource


def _is_open(request: Json) -> bool:
    return state_of(request) is PullRequestState.OPEN


def _is_undecided(request: Json) -> bool:
    return _is_open(request) and is_conflicting(request) is None


def _opened(request: Json, scope: ScopeName) -> OpenedPullRequest:
    envelope = envelope_of(MERGE_REQUEST, request, scope.repo)
    return OpenedPullRequest(
        handle=envelope.handle,
        url=request["web_url"],
        state=state_of(request),
        body=text_at(request, "description") or "",
    )
