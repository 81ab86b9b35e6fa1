"""Tells a conflict from Gitea's search for one, during which it answers as if it had found one.

After a push to a base branch it searches each open pull request in turn, which can take minutes.
"""

from collections.abc import Iterable
from pathlib import PurePosixPath

from ingest.errors import Forbidden
from ingest.providers.gitea.responses import NotFound
from ingest.providers.gitea.rest import Rest, in_repository
from ingest.transport.json_fields import Json, objects


async def may_conflict(rest: Rest, repo: str, pull: Json) -> bool:
    """Only a path that both sides have changed can conflict. A draft is never called mergeable."""
    if pull["mergeable"] or pull.get("draft"):
        return False
    since_parting = in_repository(repo, "compare", f"{pull['head']['ref']}...{pull['base']['ref']}")
    try:
        behind = (await rest.get(since_parting, stat="false", verification="false")).json
    except (Forbidden, NotFound):
        return True
    theirs = _paths(file for each in objects(behind["commits"]) for file in objects(each["files"]))
    if not theirs:
        return False
    ours = _paths(await rest.every(in_repository(repo, "pulls", pull["number"], "files")))
    return _overlap(ours, theirs) or _overlap(theirs, ours)


def _paths(files: Iterable[Json]) -> set[PurePosixPath]:
    names = (file.get(key) for file in files for key in ("filename", "previous_filename"))
    return {PurePosixPath(name) for name in names if name}


def _overlap(files: set[PurePosixPath], others: set[PurePosixPath]) -> bool:
    """One side's file may stand where the other has a folder."""
    return any(not others.isdisjoint([file, *file.parents]) for file in files)
