"""Finds the open merge requests that differ from the mirror, a group's at a time."""

from collections import Counter
from collections.abc import AsyncIterator, Sequence
from functools import partial
from operator import attrgetter

from ingest.providers.gitlab import queries
from ingest.providers.gitlab.details import of_merge_request
from ingest.providers.gitlab.groups import Holder, holders_of
from ingest.providers.gitlab.kinds import MERGE_REQUEST
from ingest.providers.gitlab.pulls.conflict_checks import ConflictChecks
from ingest.providers.gitlab.pulls.reviewers import awaited
from ingest.providers.gitlab.pulls.states import is_conflicting, pull_of
from ingest.providers.gitlab.responses import ITEM_DEPTH, UnknownFields
from ingest.providers.gitlab.settings import GitLabSettings
from ingest.transport.batch_size import BatchSize
from ingest.transport.graphql import GraphQL
from ingest.transport.json_fields import Json, dig, has_more, next_cursor, text_at
from model.items.item import CheckState, Pull
from model.items.keys import Handle
from model.sync.sweep import OpenPull

AT_ONCE = 50
_COMPARED = attrgetter(
    *("draft", "head_sha", "checks", "merge_blocker"),
    *("review", "review_requested", "unresolved_threads"),
)


class PullProbe:
    def __init__(self, graphql: GraphQL, settings: GitLabSettings, checks: ConflictChecks) -> None:
        self._checks = checks
        self._graphql = graphql
        self._settings = settings
        self._size = BatchSize(AT_ONCE)
        self._counts_threads = True

    async def changed(self, pulls: Sequence[OpenPull]) -> AsyncIterator[list[Handle]]:
        """Yield those that differ, or are not listed: closed, deleted or failing with an error."""
        sizes = Counter(each.handle.scope for each in pulls)
        holders = holders_of(list(sizes))
        unchecked: list[OpenPull] = []
        while holders:
            holder = holders.pop()
            pages = sum(2 + sizes[scope] // self._size.size for scope in holder.scopes)
            found, is_whole = await self._open_in(holder, pages)
            if holder.group and not is_whole:
                holders += holder.apart()
                continue
            scopes = set(holder.scopes)
            changed = []
            for each in (each for each in pulls if each.handle.scope in scopes):
                node = found.get(each.handle.id_or_key)
                if not node or not self._agrees(node, each.pull):
                    changed.append(each.handle)
                elif is_conflicting(_merge_state(node)) is None:
                    unchecked.append(each)
            yield changed
        yield await self._checks.changed(unchecked)

    async def _open_in(self, holder: Holder, most_pages: int) -> tuple[dict[str, Json], bool]:
        """Return the open merge requests by provider id, and whether that is all of them."""
        found: dict[str, Json] = {}
        cursor = None
        for _ in range(most_pages):
            connection = await self._size.ask(AT_ONCE, partial(self._page, holder, cursor))
            if not connection:
                break
            for node in filter(None, connection["nodes"]):
                found[f"{MERGE_REQUEST.name}/{node['id'].rpartition('/')[2]}"] = node
            if not (cursor := next_cursor(connection)):
                return found, not has_more(connection)
        return found, False

    async def _page(self, holder: Holder, cursor: str | None, size: int) -> Json | None:
        field = "group" if holder.group else "project"
        query = queries.open_merge_requests(field, self._counts_threads)
        path = holder.group or holder.scopes[0].repo
        try:
            answer = await self._graphql.execute(query, path=path, first=size, after=cursor)
        except UnknownFields as error:
            parts = {queries.PART_OF.get(name) for name in error.names}
            if parts != {queries.THREADS} or not self._counts_threads:
                raise
            self._counts_threads = False
            return await self._page(holder, cursor, size)
        connection: Json | None = dig(answer.data, field, "mergeRequests")
        if connection:
            for problem in answer.errors:
                connection["nodes"][problem["path"][ITEM_DEPTH]] = None
        return connection

    def _agrees(self, node: Json, stored: Pull) -> bool:
        """Compare them. A conflict that GitLab has yet to look for is no difference."""
        if not self._counts_threads and node.get("userNotesCount"):
            return False
        request = of_merge_request(node, self._settings) | _merge_state(node)
        probed = pull_of(
            request
            | {
                "state": "opened",
                "draft": node.get("draft"),
                "sha": node.get("diffHeadSha"),
                # A pipeline that the token may not read looks like none.
                "pipelines_hidden": stored.checks is CheckState.UNKNOWN,
                # Their requests cannot be dated from a probe, so they are compared apart.
                "awaited_reviewers": [],
            }
        )
        return (
            _COMPARED(probed) == _COMPARED(stored)
            and awaited(request) == stored.requested_reviewers
            and is_conflicting(request) in (None, stored.conflicting)
        )


def _merge_state(node: Json) -> Json:
    return {
        "has_conflicts": node.get("conflicts"),
        "detailed_merge_status": (text_at(node, "detailedMergeStatus") or "").lower() or None,
        "merge_status": (text_at(node, "mergeStatusEnum") or "").lower(),
    }
