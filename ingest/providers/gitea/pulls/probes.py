"""Tells whether an open pull request may differ from the mirror. Gitea has no way to ask of many.

A push, a review or a request for one moves the update time, so the list of changes has those.
Checks, threads, conflicts and whatever else blocks a merge do not.
"""

from ingest.providers.gitea.details import reviews_of, statuses_of
from ingest.providers.gitea.pulls.conflicts import Conflicts
from ingest.providers.gitea.pulls.reviewers import awaited, requested_at, reviewed_at
from ingest.providers.gitea.pulls.states import checks_of, unresolved_in
from ingest.providers.gitea.responses import NotFound
from ingest.providers.gitea.rest import Rest, in_repository
from model.board.pull_lane import is_signed_off
from model.items.item import Pull, ReviewState
from model.items.keys import Key
from model.sync.sweep import OpenPull


async def may_differ(rest: Rest, conflicts: Conflicts, mirrored: OpenPull) -> bool:
    """Probe one pull request. If signed off it always may: its blockers take a full read."""
    pull, key = mirrored.pull, mirrored.handle.key
    if not key or is_signed_off(pull):
        return True
    if checks_of(await statuses_of(rest, key.repo, pull.head_sha)) is not pull.checks:
        return True
    try:
        if not pull.draft and await _is_conflicting(rest, conflicts, key) != pull.conflicting:
            return True
        return await _reviews_differ(rest, key, pull)
    except NotFound:
        return True


async def _is_conflicting(rest: Rest, conflicts: Conflicts, key: Key) -> bool:
    pull = await rest.one(in_repository(key.repo, "pulls", key.number))
    if pull.get("mergeable"):
        conflicts.forget(pull)
        return False
    return await conflicts.confirm(key.repo, pull)


async def _reviews_differ(rest: Rest, key: Key, pull: Pull) -> bool:
    if pull.review is ReviewState.NONE and not (pull.unresolved_threads or pull.review_requested):
        return False
    reviews = await reviews_of(rest, key.repo, key.number)
    return (
        unresolved_in(reviews) != pull.unresolved_threads
        or awaited(reviews) != pull.requested_reviewers
        or requested_at(reviews) != pull.review_requested_at
        or reviewed_at(reviews) != pull.reviewed_at
    )
