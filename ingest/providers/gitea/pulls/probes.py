"""Tells whether an open pull request may differ from the mirror. Gitea has no way to ask of many.

A push or a review moves the update time, so the list of changes has those. Checks, threads and
whatever blocks a merge do not.
"""

from ingest.providers.gitea.details import reviews_of, statuses_of
from ingest.providers.gitea.pulls.states import checks_of, unresolved_in
from ingest.providers.gitea.responses import NotFound
from ingest.providers.gitea.rest import Rest
from model.board.pull_lane import is_signed_off
from model.items.item import ReviewState
from model.sync.sweep import OpenPull


async def may_differ(rest: Rest, mirrored: OpenPull) -> bool:
    """Probe one pull request. If signed off it always may: its blockers take a full read."""
    pull, key = mirrored.pull, mirrored.handle.key
    if not key or is_signed_off(pull):
        return True
    if checks_of(await statuses_of(rest, key.repo, pull.head_sha)) is not pull.checks:
        return True
    if pull.review is ReviewState.NONE and not pull.unresolved_threads:
        return False
    try:
        return (
            unresolved_in(await reviews_of(rest, key.repo, key.number)) != pull.unresolved_threads
        )
    except NotFound:
        return True
