"""Adds to items what Gitea gives only one by one: dependencies, and all about a pull request."""

from collections.abc import Sequence
from contextlib import suppress

from ingest.batch import SetAside
from ingest.errors import Forbidden
from ingest.providers.gitea.dialect import NotFound
from ingest.providers.gitea.pulls import pull_of
from ingest.providers.gitea.rest import Rest, Route, in_repository, rows_in
from ingest.providers.gitea.translate import envelope_of, handle_of
from ingest.replies import Json, dig, text_at
from ingest.source import Reading
from ingest.transport.http import Wire
from ingest.transport.one_by_one import read_each
from ingest.transport.recheck import recheck
from model.item import MergeBlocker

_WITHOUT_CODE = (
    "Checks are unknown for some pull requests, so those are not Ready: their commits cannot be"
    " read. Give the token's user read access to the repository's code."
)


class Details:
    """One reading. A base branch is read once, however many pull requests it has."""

    def __init__(self, rest: Rest, wire: Wire) -> None:
        self._rest = rest
        self._wire = wire
        self._branches: dict[Route, Json | None] = {}

    async def add(self, items: Sequence[Json]) -> Reading:
        found = await read_each(items, self._add)
        whole = [item for item, exists in zip(items, found, strict=True) if exists]
        await recheck(self._wire, whole, _may_be_unchecked, self._ask_again)
        went = (handle_of(item) for item, exists in zip(items, found, strict=True) if not exists)
        unchecked = any("pull" in item and item["statuses"] is None for item in whole)
        return Reading(
            items=list(map(envelope_of, whole)),
            aside=[SetAside(handle, "it went away while it was being read") for handle in went],
            notes=[_WITHOUT_CODE] if unchecked else (),
        )

    async def _add(self, item: Json) -> bool:
        """False if it is gone. One with no key cannot be asked about: translation will say so."""
        if not handle_of(item).key:
            return True
        # A repository may have dependencies switched off.
        with suppress(NotFound):
            item["blockers"] = await self._rest.every(_route(item, "issues", "dependencies"))
        if item.get("pull_request"):
            try:
                await self._add_pull(item)
            except NotFound:
                return False
        return True

    async def _add_pull(self, item: Json) -> None:
        rest, repo = self._rest, item["repository"]["full_name"]
        pull = item["pull"] = await rest.one(_route(item, "pulls"))
        item["reviews"] = await rest.every(_route(item, "pulls", "reviews"))
        for review in item["reviews"]:
            if review.get("comments_count") and review.get("state") != "PENDING":
                route = _route(item, "pulls", "reviews", review["id"], "comments")
                review["comments"] = rows_in(await rest.get(route))
        item["statuses"] = None
        if sha := text_at(pull, "head", "sha"):
            with suppress(NotFound, Forbidden):
                route = in_repository(repo, "commits", sha, "status")
                item["statuses"] = await rest.every(route, within="statuses")
        if item.get("state") == "open" and (base := text_at(pull, "base", "ref")):
            item["base_branch"] = await self._branch(in_repository(repo, "branches", base))

    async def _branch(self, route: Route) -> Json | None:
        """Its protection rules, as far as a reader may see them."""
        if route not in self._branches:
            try:
                self._branches[route] = await self._rest.maybe(route)
            except Forbidden:
                self._branches[route] = None
        return self._branches[route]

    async def _ask_again(self, items: Sequence[Json]) -> None:
        async def ask(item: Json) -> None:
            pull = await self._rest.maybe(_route(item, "pulls"))
            item["pull"]["mergeable"] = dig(pull, "mergeable")

        await read_each(items, ask)


def _may_be_unchecked(item: Json) -> bool:
    """While Gitea looks for conflicts, it answers as if it had found one."""
    return "pull" in item and pull_of(item).merge_blocker is MergeBlocker.CONFLICT


def _route(item: Json, kind: str, *parts: str | int) -> Route:
    return in_repository(item["repository"]["full_name"], kind, item["number"], *parts)
