"""Completes one live read of a pull request, and translates it."""

from collections.abc import Sequence
from dataclasses import replace

from ingest.providers.github.access import Api
from ingest.providers.github.lists import complete_lists, fill, require_whole
from ingest.providers.github.partial import mark_missing_parts
from ingest.providers.github.pulls import feedback, queries
from ingest.providers.github.pulls.failed_checks import failed_checks_of
from ingest.providers.github.responses import failure, is_miss
from ingest.providers.github.tickets.activity import People, authors_of, users_among
from ingest.providers.github.tickets.permissions import Permissions
from ingest.providers.github.translate import scope_of
from ingest.transport.graphql import Answer, GraphQL
from ingest.transport.http import HttpContext
from ingest.transport.json_fields import Json, dig
from ingest.transport.recheck import recheck
from model.items.item import PullRequestState
from model.pulls.activity import PullActivity

_CONFLICTING = {"CONFLICTING": True, "MERGEABLE": False}


async def activity_in(
    answer: Answer, api: Api, permissions: Permissions, http_context: HttpContext
) -> PullActivity | None:
    """Only checks may be missing from the answer: feedback with a gap would be misjudged."""
    pull = dig(answer.data, "repository", "pullRequest")
    errors = mark_missing_parts(pull, answer.errors)
    if fatal := [each for each in errors if pull or not is_miss(each)]:
        raise failure(fatal)
    if not pull:
        return None
    activity = PullActivity(
        state=PullRequestState(pull["state"]),
        url=pull["url"],
        head_sha=pull["headRefOid"],
        base_ref=pull["baseRefName"],
    )
    if activity.state is not PullRequestState.OPEN:
        return activity
    await _complete(api.graphql, pull)
    await _await_mergeable(api.graphql, http_context, pull)
    users = users_among(each for text in feedback.texts_in(pull) for each in authors_of(text))
    writers = await permissions.writers(api.rest, scope_of(answer.data["repository"]), users)
    people = People(answer.data["viewer"]["login"], writers)
    return replace(
        activity,
        conflicting=_CONFLICTING.get(pull["mergeable"]),
        failed_checks=failed_checks_of(pull),
        change_requests=feedback.change_requests_of(pull, people),
        threads=feedback.threads_of(pull, people),
        comments=feedback.comments_of(pull, people),
    )


async def _complete(api: GraphQL, pull: Json) -> None:
    for nested in queries.ACTIVITY_LISTS:
        await complete_lists(api, nested, [pull])
    threads = feedback.open_threads(pull)
    await complete_lists(api, queries.THREAD_COMMENTS, threads)
    edited = [each for each in feedback.texts_in(pull) if each["lastEditedAt"]]
    for nested in queries.TEXT_EDITS:
        await fill(api, nested, [each for each in edited if each["__typename"] == nested.on])
    require_whole([pull, *threads, *edited])


async def _await_mergeable(api: GraphQL, http_context: HttpContext, pull: Json) -> None:
    async def ask(_: Sequence[Json]) -> None:
        later = (await api.execute(queries.MERGEABLE, id=pull["id"])).data.get("node")
        # After a push, the answer is about a head that the rest of this read is not.
        if later and later["headRefOid"] == pull["headRefOid"]:
            pull["mergeable"] = later["mergeable"]

    await recheck(http_context, [pull], lambda each: each["mergeable"] == "UNKNOWN", ask)
