"""Finds the open pull requests that differ from the mirror, without reading any in full.

Most are decided by a light summary. GitHub's summary of checks also counts runs that a later one
replaced, so where that may mislead the checks are asked for, and so is the merge state of a pull
request that only that could keep from Ready. A conflict that GitHub has yet to work out is asked
about again, and is no difference meanwhile.
"""

from collections.abc import AsyncIterator, Callable, Sequence
from functools import partial

from gql import GraphQLRequest

from ingest.providers.github import queries
from ingest.providers.github.partial import CHECKS, mark_missing_parts
from ingest.providers.github.pulls.reviewers import awaited, reviewed_at
from ingest.providers.github.pulls.states import blocker_of, checks_of, is_conflicting, review_of
from ingest.providers.github.reader import Slots, nodes_by_id
from ingest.providers.github.translate import key_of
from ingest.transport.batch_size import BatchSize
from ingest.transport.graphql import GraphQL
from ingest.transport.http import HttpContext
from ingest.transport.json_fields import Json, dig, has_more, nodes
from ingest.transport.recheck import recheck
from model.board.pull_lane import is_signed_off
from model.chunks import chunks
from model.items.item import CheckState, Pull, ReviewState
from model.items.keys import Handle
from model.sync.sweep import OpenPull

# One point of the budget pays for this many.
SUMMARIES_AT_ONCE = 70
MOST_NODES = 100
# What one part finds is read while the next is probed.
_PART = 10 * SUMMARIES_AT_ONCE

_Items = dict[Handle, Json]


class PullProbe:
    """`with_checks` is how many pull requests a query takes with their checks."""

    def __init__(self, with_checks: BatchSize, http_context: HttpContext) -> None:
        self._http_context = http_context
        self._with_checks = with_checks
        self._summaries = BatchSize(SUMMARIES_AT_ONCE)
        self._merge_states = BatchSize(MOST_NODES)
        self._links = BatchSize(MOST_NODES)
        # Each credential's share of each part has a turn of its own.
        self._next_links: dict[tuple[GraphQL, int], int] = {}

    async def changed(
        self, api: GraphQL, part_number: int, pulls: Sequence[OpenPull]
    ) -> AsyncIterator[list[Handle]]:
        undecided: list[OpenPull] = []
        for part in chunks(pulls, _PART):
            items: _Items = {each.handle: {} for each in part}
            ask = partial(_matching, api, items)
            matching = await ask(queries.PULL_SUMMARIES, self._summaries, _summary_agrees, part)
            yield _others(part, matching)

            unsure = [
                each for each in matching if _checks_are_unsure(items[each.handle], each.pull)
            ]
            # Where the credential may not read checks, one query shows whether that has changed.
            hidden = [each for each in matching if each.pull.checks is CheckState.UNKNOWN]
            unsure += hidden[: self._with_checks.size]
            changed = _others(
                unsure, await ask(queries.PULL_CHECKS, self._with_checks, _checks_agree, unsure)
            )
            yield changed

            ready = [
                each for each in matching if is_signed_off(each.pull) and each.handle not in changed
            ]
            yield _others(
                ready, await ask(queries.MERGE_STATES, self._merge_states, _blocker_agrees, ready)
            )
            undecided += [
                each
                for each in matching
                if is_conflicting(items[each.handle]) is None and not is_signed_off(each.pull)
            ]
        yield await self._relinked(api, part_number, pulls)
        yield await self._newly_decided(api, undecided)

    async def _newly_decided(self, api: GraphQL, pulls: Sequence[OpenPull]) -> list[Handle]:
        """Ask again in this sweep: by the next, a busy base branch will have moved once more."""
        items: _Items = {each.handle: {"mirrored": each} for each in pulls}

        async def ask(undecided: Sequence[Json]) -> None:
            asked = [item["mirrored"] for item in undecided]
            await _matching(
                api, items, queries.PULL_CONFLICTS, self._merge_states, _conflict_agrees, asked
            )

        await recheck(
            self._http_context, [*items.values()], lambda item: is_conflicting(item) is None, ask
        )
        return [each.handle for each in pulls if not _conflict_agrees(items[each.handle], each)]

    async def _relinked(
        self, api: GraphQL, part_number: int, pulls: Sequence[OpenPull]
    ) -> list[Handle]:
        """Probe the next hundred for links and review requests, which rarely change unseen."""
        key = api, part_number
        start = self._next_links.get(key, 0) if len(pulls) > MOST_NODES else 0
        turn = pulls[start : start + MOST_NODES]
        if len(pulls) > MOST_NODES:
            self._next_links[key] = start + MOST_NODES if start + MOST_NODES < len(pulls) else 0
        items: _Items = {each.handle: {} for each in turn}
        matching = await _matching(api, items, queries.PULL_LINKS, self._links, _links_agree, turn)
        return _others(turn, matching)


async def _matching(
    api: GraphQL,
    items: _Items,
    query: GraphQLRequest,
    size: BatchSize,
    agrees: Callable[[Json, OpenPull], bool],
    pulls: Sequence[OpenPull],
) -> list[OpenPull]:
    """Return the pull requests that agree, with no fatal error. Add each answer to `items`."""
    slots: Slots = {}
    for part in await size.split([each.handle for each in pulls], partial(nodes_by_id, api, query)):
        slots |= part
    matching = []
    for each in pulls:
        item, errors = slots[each.handle]
        if item and not mark_missing_parts(item, errors):
            items[each.handle] |= item
            if agrees(items[each.handle], each):
                matching.append(each)
    return matching


def _others(pulls: Sequence[OpenPull], matching: Sequence[OpenPull]) -> list[Handle]:
    same = {each.handle for each in matching}
    return [each.handle for each in pulls if each.handle not in same]


def _summary_agrees(item: Json, mirrored: OpenPull) -> bool:
    """Compare the summary. It misses a first comment-only review, but that moves `updatedAt`."""
    pull = mirrored.pull
    verdict = ReviewState.NONE if pull.review is ReviewState.COMMENTED else pull.review
    unresolved = sum(not each.get("isResolved") for each in nodes(item, "reviewThreads"))
    found = item.get("state"), item.get("isDraft"), item.get("headRefOid") or "", review_of(item)
    checks_open = pull.checks is CheckState.UNKNOWN or _checks_are_unsure(item, pull)
    return (
        found == (pull.state, pull.draft, pull.head_sha, verdict)
        and unresolved == pull.unresolved_threads
        and reviewed_at(item) == pull.reviewed_at
        and _conflict_agrees(item, mirrored)
        and not any(
            has_more(item.get(name)) for name in ("reviewThreads", "latestOpinionatedReviews")
        )
        and (checks_open or checks_of(item) is pull.checks)
    )


def _checks_are_unsure(item: Json, pull: Pull) -> bool:
    """Distrust any summary but success or no checks, since it may count replaced runs."""
    summary = dig(item, CHECKS, "state")
    return pull.checks is not CheckState.UNKNOWN and summary not in (None, "SUCCESS")


def _checks_agree(item: Json, mirrored: OpenPull) -> bool:
    return not has_more(dig(item, CHECKS, "contexts")) and checks_of(item) is mirrored.pull.checks


def _blocker_agrees(item: Json, mirrored: OpenPull) -> bool:
    return blocker_of(item) is mirrored.pull.merge_blocker and _conflict_agrees(item, mirrored)


def _conflict_agrees(item: Json, mirrored: OpenPull) -> bool:
    return is_conflicting(item) in (None, mirrored.pull.conflicting)


def _links_agree(item: Json, mirrored: OpenPull) -> bool:
    keys = filter(None, map(key_of, nodes(item, "closingIssuesReferences")))
    return (
        set(map(str, keys)) == mirrored.closes
        and awaited(item) == mirrored.pull.requested_reviewers
        and bool(dig(item, "reviewRequests", "totalCount")) == mirrored.pull.review_requested
    )
