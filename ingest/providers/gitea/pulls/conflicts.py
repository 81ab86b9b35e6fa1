"""Tells a conflict from Gitea's search for one, during which it answers as if it had found one.

After a push to a base branch, or a change to its rules, it searches each open pull request in turn,
which can take minutes.
"""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

from ingest.errors import Forbidden, Unavailable
from ingest.providers.gitea.responses import NotFound
from ingest.providers.gitea.rest import MOST_PER_PAGE, Rest, in_repository, rows_in
from ingest.transport.json_fields import Json, objects, text_at

# Paths miss a few conflicts, such as one over a renamed folder, so Gitea has the last word.
LONGEST_SEARCH_SECONDS = 600
# Gitea runs git for each commit that it lists, and a branch this far behind may well conflict.
_MOST_PAGES = 4


@dataclass(frozen=True, slots=True)
class _Report:
    """Gitea has said since this time that the head cannot be merged into the base."""

    head_and_base: tuple[str | None, str | None]
    since: float
    paths_overlap: bool


class Conflicts:
    """Remembers the pull requests that Gitea calls unmergeable, so that each is compared once."""

    def __init__(self, rest: Rest) -> None:
        self._rest = rest
        self._reports: dict[int, _Report] = {}

    def is_known(self, pull: Json) -> bool:
        report = self._reports.get(pull["id"])
        return report is not None and report.head_and_base == _head_and_base(pull)

    async def confirm(self, repo: str, pull: Json) -> bool:
        """Say whether a pull request that Gitea calls unmergeable is to count as in conflict."""
        if not self.is_known(pull):
            try:
                overlap = await may_conflict(self._rest, repo, pull)
            except Unavailable:
                # Gitea answers 500 where it lacks a commit, which must not stop the other items.
                return True
            self._reports[pull["id"]] = _Report(_head_and_base(pull), time.monotonic(), overlap)
        report = self._reports[pull["id"]]
        return report.paths_overlap or time.monotonic() - report.since >= LONGEST_SEARCH_SECONDS

    def forget(self, pull: Json) -> None:
        self._reports.pop(pull["id"], None)


async def may_conflict(rest: Rest, repo: str, pull: Json) -> bool:
    """Only a path that both sides have changed can conflict. A draft is never called mergeable."""
    if pull.get("mergeable") or pull.get("draft"):
        return False
    try:
        if (behind := await _commits_behind(rest, repo, pull)) is None:
            return True
        if not (theirs := _paths(file for each in behind for file in objects(each.get("files")))):
            return False
        ours = _paths(await rest.every(in_repository(repo, "pulls", pull["number"], "files")))
    except (Forbidden, NotFound):
        return True
    return _overlap(ours, theirs) or _overlap(theirs, ours)


async def _commits_behind(rest: Rest, repo: str, pull: Json) -> list[Json] | None:
    """List the base's commits that the head lacks, or return None if they are too many."""
    head, base = _head_and_base(pull)
    if not (head and base):
        return None
    wanted = {"sha": base, "not": head, "stat": "false", "verification": "false"}
    route = in_repository(repo, "commits")
    commits: list[Json] = []
    for page in range(1, _MOST_PAGES + 1):
        reply = await rest.get(route, **wanted, page=page, limit=MOST_PER_PAGE)
        commits += rows_in(reply)
        total = reply.number("X-Total-Count")
        if total is None or total > _MOST_PAGES * MOST_PER_PAGE:
            break
        if len(commits) >= total:
            return commits
    return None


def _head_and_base(pull: Json) -> tuple[str | None, str | None]:
    return text_at(pull, "head", "sha"), text_at(pull, "base", "sha")


def _paths(files: Iterable[Json]) -> set[PurePosixPath]:
    names = (file.get(key) for file in files for key in ("filename", "previous_filename"))
    return {PurePosixPath(name) for name in names if name}


def _overlap(files: set[PurePosixPath], others: set[PurePosixPath]) -> bool:
    """One side's file may stand where the other has a folder."""
    return any(not others.isdisjoint([file, *file.parents]) for file in files)
