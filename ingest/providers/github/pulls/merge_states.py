"""Asks whether pull requests can be merged. That is slow for GitHub, so only where it matters."""

from collections.abc import Sequence

from ingest.known_conflicts import KnownConflicts
from ingest.providers.github import queries
from ingest.providers.github.pulls.states import CONFLICTING, is_conflicting, pull_of
from ingest.transport.graphql import GraphQL
from ingest.transport.http import HttpContext
from ingest.transport.json_fields import Json, objects
from ingest.transport.recheck import recheck
from model.items.item import MergeBlocker


async def add_merge_states(
    api: GraphQL, http_context: HttpContext, conflicts: KnownConflicts, items: Sequence[Json]
) -> None:
    """Add each undecided merge state. One that GitHub gives an error for stays unknown.

    Only an answer that decides a lane is waited for. A sweep's probe finds the other conflicts.
    """
    asked = False

    def is_undecided(pull: Json) -> bool:
        at_first = not asked and is_conflicting(pull) is None
        return at_first or pull_of(pull).merge_blocker is MergeBlocker.UNKNOWN

    async def ask(undecided: Sequence[Json]) -> None:
        nonlocal asked
        by_id, asked = {pull["id"]: pull for pull in undecided}, True
        answer = await api.execute(queries.MERGE_STATES, ids=list(by_id))
        for state in objects(answer.data.get("nodes")):
            by_id[state["id"]].update(state)

    # An issue's state comes under another name.
    pulls = [item for item in items if item.get("state") == "OPEN"]
    await recheck(http_context, pulls, is_undecided, ask, at_once=True)
    for pull in pulls:
        head = pull.get("headRefOid") or ""
        pull[CONFLICTING] = conflicts.latest(pull["id"], head, is_conflicting(pull))
