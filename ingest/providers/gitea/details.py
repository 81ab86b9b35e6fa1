"""Adds what Gitea gives only item by item: dependencies, timelines, and all of a pull request."""

from collections.abc import Sequence
from contextlib import suppress

from ingest.errors import Forbidden
from ingest.pipeline.batch import SetAside
from ingest.providers.gitea.history import TIMELINE, needs_timeline
from ingest.providers.gitea.pulls.conflicts import Conflicts
from ingest.providers.gitea.pulls.first_review import has_both_times, may_have_reviews
from ingest.providers.gitea.pulls.states import is_draft, pull_of
from ingest.providers.gitea.responses import NotFound
from ingest.providers.gitea.rest import MOST_PER_PAGE, Rest, Route, in_repository, rows_in
from ingest.providers.gitea.translate import envelope_of, handle_of
from ingest.source import Reading
from ingest.transport.http import HttpContext
from ingest.transport.json_fields import Json, dig, text_at
from ingest.transport.one_by_one import read_each
from ingest.transport.recheck import recheck
from model.items.item import MergeBlocker

# A timeline is listed oldest first, so the end of a longer one would cost too many requests.
MOST_TIMELINE_PAGES = 6

_WITHOUT_CODE = (
    "Checks are unknown for some pull requests, so those are not Ready: their commits cannot be"
    " read. Give the token's user read access to the repository's code."
)
_WITHOUT_RULES = (
    "Some approved pull requests are not Ready, since a branch rule that the token cannot see may"
    " hold them. Make the token's user an administrator of the repository; the token only reads."
)


class Details:
    """It serves one reading, and reads each base branch only once."""

    def __init__(self, rest: Rest, http_context: HttpContext, conflicts: Conflicts) -> None:
        self._rest = rest
        self._http_context = http_context
        self._conflicts = conflicts
        self._branches: dict[tuple[str, str], Json | None] = {}

    async def add(self, items: Sequence[Json]) -> Reading:
        found = await read_each(items, self._add)
        whole = [item for item, exists in zip(items, found, strict=True) if exists]
        pulls = [item for item in whole if "pull" in item]
        await recheck(self._http_context, pulls, self._may_be_unchecked, self._ask_again)
        await read_each(pulls, self._drop_false_conflict)
        went = (handle_of(item) for item, exists in zip(items, found, strict=True) if not exists)
        notes = {
            _WITHOUT_CODE: any(item["statuses"] is None for item in pulls),
            _WITHOUT_RULES: MergeBlocker.UNKNOWN in map(_blocker, pulls),
        }
        return Reading(
            items=list(map(envelope_of, whole)),
            aside=[SetAside(handle, "it went away while it was being read") for handle in went],
            notes=[note for note, applies in notes.items() if applies],
        )

    async def _add(self, item: Json) -> bool:
        """Return False if the item is gone. One with no key is left for translation to refuse."""
        if not handle_of(item).key:
            return True
        # A repository may have dependencies switched off.
        with suppress(NotFound):
            item["blockers"] = await self._rest.every(_route(item, "issues", "dependencies"))
        try:
            if item.get("pull_request"):
                await self._add_pull(item)
            elif needs_timeline(item):
                await self._add_timeline(item)
        except NotFound:
            return False
        return True

    async def _add_timeline(self, item: Json) -> None:
        """Read up to an empty page: a timeline states no total, and is filtered after paging.

        Of a pull request's only the start is needed, and of an issue's the end.
        """
        route, is_pull = _route(item, "issues", "timeline"), "pull" in item
        entries: dict[int, Json] = {}
        for number in range(1, MOST_TIMELINE_PAGES + 1):
            page = rows_in(await self._rest.get(route, page=number, limit=MOST_PER_PAGE))
            has_ended = all(entry["id"] in entries for entry in page)
            entries |= {entry["id"]: entry for entry in page}
            if has_ended or is_pull:
                item[TIMELINE] = list(entries.values())
            if has_ended or (is_pull and has_both_times(item)):
                return

    async def _add_pull(self, item: Json) -> None:
        rest, repo = self._rest, item["repository"]["full_name"]
        pull = item["pull"] = await rest.one(_route(item, "pulls"))
        item["reviews"] = await reviews_of(rest, repo, item["number"])
        if may_have_reviews(item):
            await self._add_timeline(item)
        item["statuses"] = await statuses_of(rest, repo, text_at(pull, "head", "sha"))
        if item.get("state") == "open" and (base := text_at(pull, "base", "ref")):
            item["base_branch"] = await self._branch(repo, base)

    async def _branch(self, repo: str, name: str) -> Json | None:
        """Read a branch. Anyone sees some rules, but only an administrator its `protection`."""
        if (repo, name) not in self._branches:
            branch = None
            with suppress(NotFound, Forbidden):
                branch = await self._rest.one(in_repository(repo, "branches", name))
                if rule := text_at(branch, "effective_branch_protection_name"):
                    route = in_repository(repo, "branch_protections", rule)
                    branch["protection"] = await self._rest.one(route)
            self._branches[repo, name] = branch
        return self._branches[repo, name]

    def _may_be_unchecked(self, item: Json) -> bool:
        """Say whether a conflict is new: while Gitea looks for one, it answers as if it had."""
        return _is_unmergeable(item) and not self._conflicts.is_known(item["pull"])

    async def _drop_false_conflict(self, item: Json) -> None:
        pull = item["pull"]
        if not _is_unmergeable(item):
            self._conflicts.forget(pull)
        elif not await self._conflicts.confirm(item["repository"]["full_name"], pull):
            pull["mergeable"] = True

    async def _ask_again(self, items: Sequence[Json]) -> None:
        async def ask(item: Json) -> None:
            pull = await self._rest.maybe(_route(item, "pulls"))
            item["pull"] |= {found: dig(pull, found) for found in ("mergeable", "merge_base")}

        await read_each(items, ask)


async def reviews_of(rest: Rest, repo: str, number: int) -> list[Json]:
    """Read the reviews, and add `comments` to each that is submitted."""
    route = in_repository(repo, "pulls", number, "reviews")
    reviews = await rest.every(route)
    for review in reviews:
        if review.get("comments_count") and review.get("state") != "PENDING":
            review["comments"] = rows_in(await rest.get((*route, review["id"], "comments")))
    return reviews


async def statuses_of(rest: Rest, repo: str, sha: str | None) -> list[Json] | None:
    """Read the commit's statuses, or return None if it cannot be read."""
    if sha:
        with suppress(NotFound, Forbidden):
            return await rest.every(
                in_repository(repo, "commits", sha, "status"), within="statuses"
            )
    return None


def _is_unmergeable(item: Json) -> bool:
    return item.get("state") == "open" and not is_draft(item) and not item["pull"].get("mergeable")


def _blocker(item: Json) -> MergeBlocker | None:
    try:
        return pull_of(item).merge_blocker
    except (KeyError, TypeError, ValueError):
        # Translation will set this item aside.
        return None


def _route(item: Json, kind: str, *parts: str | int) -> Route:
    return in_repository(item["repository"]["full_name"], kind, item["number"], *parts)
