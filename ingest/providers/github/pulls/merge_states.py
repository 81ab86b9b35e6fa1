"""Asks whether pull requests can be merged. That is slow for GitHub, so only where it matters."""

from collections.abc import Sequence

from ingest.providers.github import queries
from ingest.providers.github.pulls.states import pull_of
from ingest.transport.graphql import GraphQL
from ingest.transport.http import HttpContext
from ingest.transport.json_fields import Json, objects
from ingest.transport.recheck import recheck
from model.items.item import MergeBlocker


async def add_merge_states(api: GraphQL, http_context: HttpContext, items: Sequence[Json]) -> None:
    """Add each undecided merge state. One that GitHub gives an error for stays unknown."""

    async def ask(pulls: Sequence[Json]) -> None:
        by_id = {pull["id"]: pull for pull in pulls}
        answer = await api.execute(queries.MERGE_STATES, ids=list(by_id))
        for state in objects(answer.data.get("nodes")):
            by_id[state["id"]].update(state)

    await recheck(http_context, items, _is_undecided, ask, at_once=True)


def _is_undecided(item: Json) -> bool:
    is_pull = item["__typename"] == "PullRequest"
    return is_pull and pull_of(item).merge_blocker is MergeBlocker.UNKNOWN
