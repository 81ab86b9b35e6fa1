"""Opens agents' pull requests at Gitea, and reads the feedback on them."""

import asyncio
from collections.abc import Sequence
from functools import partial

from ingest.advice import Advice
from ingest.errors import Declined
from ingest.providers.gitea.details import reviews_of, statuses_of
from ingest.providers.gitea.pulls import activity
from ingest.providers.gitea.pulls.conflicts import may_conflict
from ingest.providers.gitea.pulls.job_logs import OWNERS_ONLY, job_log, may_list_runs
from ingest.providers.gitea.pulls.states import state_of
from ingest.providers.gitea.responses import MissingScope
from ingest.providers.gitea.rest import MOST_PER_PAGE, Rest, in_repository, rows_in
from ingest.providers.gitea.tickets.access import WriteAccess
from ingest.providers.gitea.tickets.reader import GiteaTicketReader
from ingest.providers.gitea.tickets.translate import actor_of, login_of
from ingest.transport.json_fields import Json, objects, text_at
from model.items.item import PullRequestState
from model.items.keys import Handle, Key, ScopeName
from model.pulls.activity import FailedCheck, NewPullRequest, OpenedPullRequest, PullActivity


class GiteaPullRequests:
    def __init__(self, rest: Rest, reader: GiteaTicketReader, access: WriteAccess) -> None:
        self._rest = rest
        self._reader = reader
        self._access = access

    async def is_public(self, scope: ScopeName) -> bool:
        return not (await self._rest.one(in_repository(scope.repo))).get("private")

    async def latest_from(self, scope: ScopeName, branch: str) -> OpenedPullRequest | None:
        """Gitea's look-up by branch gives the oldest in any state, so lists are searched."""
        route = in_repository(scope.repo, "pulls")
        listed = await self._rest.every(route, state="open")
        closed = await self._rest.get(
            route, state="closed", sort="recentupdate", limit=MOST_PER_PAGE
        )
        for pull in (*listed, *rows_in(closed)):
            head = text_at(pull, "head", "repo_id"), text_at(pull, "head", "label")
            if head == (scope.provider_id, branch):
                return _opened(scope, pull)
        return None

    async def open(self, scope: ScopeName, pull: NewPullRequest) -> OpenedPullRequest:
        wanted = {"head": pull.branch, "base": pull.base, "title": pull.title, "body": pull.body}
        reply = await self._rest.write("POST", in_repository(scope.repo, "pulls"), wanted)
        return _opened(scope, reply.json)

    async def activity(self, handle: Handle) -> PullActivity | None:
        assert handle.key
        repo, number = handle.key.repo, handle.key.number
        pull = await self._rest.maybe(in_repository(repo, "pulls", number))
        # Another repository may have taken the name.
        if not pull or text_at(pull, "base", "repo_id") != handle.scope_provider_id:
            return None
        sha = pull["head"]["sha"]
        found = partial(
            PullActivity,
            state=(state := _state(pull)),
            url=pull["html_url"],
            head_sha=sha,
            base_ref=pull["base"]["ref"],
        )
        if state is not PullRequestState.OPEN:
            return found()
        statuses, reviews, comments, me = await asyncio.gather(
            statuses_of(self._rest, repo, sha),
            reviews_of(self._rest, repo, number),
            self._reader.comments(handle),
            self._reader.me(),
        )
        reviews = sorted((x for x in reviews if x["state"] != "PENDING"), key=lambda x: x["id"])
        on_lines = [each for review in reviews for each in objects(review.get("comments"))]
        writers = await self._writers_among(repo, [*reviews, *on_lines, *comments])
        actor = partial(actor_of, writers=writers, me=me)
        return found(
            base_sha=pull["base"]["sha"],
            conflicting=await may_conflict(self._rest, repo, pull),
            failed_checks=tuple(activity.failed_checks(statuses or (), sha, pull["html_url"])),
            change_requests=tuple(activity.change_requests(reviews, actor)),
            threads=tuple(activity.threads(reviews, sha, actor)),
            comments=tuple(activity.conversation(comments, reviews, actor)),
        )

    async def log_tail(self, handle: Handle, check: FailedCheck) -> str:
        assert handle.key
        sha, _, page = str(check.log_source).partition(" ")
        return await job_log(self._rest, handle.key.repo, sha, page)

    async def advice(self, scopes: Sequence[ScopeName]) -> list[Advice]:
        found = []
        for scope in scopes:
            repository = await self._rest.one(in_repository(scope.repo))
            if repository.get("has_actions") and not await may_list_runs(self._rest, scope.repo):
                found.append(
                    Advice(f"agents may get no logs of failed Actions jobs: {OWNERS_ONLY}")
                )
            if not repository.get("has_pull_requests"):
                found.append(Advice(f"{scope.repo} takes no pull requests, so agents open none"))
                continue
            # It names no branch, and Gitea checks the token's scopes before it looks for one.
            try:
                await self._rest.write("POST", in_repository(scope.repo, "pulls"), {})
            except MissingScope as error:
                found.append(Advice(f"for agents' pull requests, {error}", must_fix=True))
            except Declined:
                pass
        return found

    async def _writers_among(self, repo: str, written: Sequence[Json]) -> set[str]:
        logins = set(filter(None, map(login_of, written)))
        return {login for login in logins if await self._access.of(repo, login)}


def _state(pull: Json) -> PullRequestState:
    return state_of(pull["state"], merged=bool(pull.get("merged")))


def _opened(scope: ScopeName, pull: Json) -> OpenedPullRequest:
    return OpenedPullRequest(
        handle=Handle(None, Key(scope.repo, "#", pull["number"]), scope.provider_id),
        url=pull["html_url"],
        state=_state(pull),
        body=text_at(pull, "body") or "",
    )
