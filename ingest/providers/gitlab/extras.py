"""Adds the parts that only some items need: parents, system notes and an issue's events.

An item can do without each of them, so one that GitLab fails to give is left out.
"""

from collections.abc import Sequence
from functools import partial

from gql import GraphQLRequest

from ingest.errors import Forbidden
from ingest.pipeline.batch import Envelope
from ingest.providers.gitlab import queries
from ingest.providers.gitlab.history import EVENT_KINDS, SYSTEM_NOTES, is_untouched
from ingest.providers.gitlab.kinds import ISSUE, ItemKind
from ingest.providers.gitlab.planning import PARENT, type_of
from ingest.providers.gitlab.pulls.reviewers import has_reviewers
from ingest.providers.gitlab.responses import NotFound
from ingest.providers.gitlab.rest import MOST_PER_PAGE, Rest, project_route
from ingest.transport.batch_size import BatchSize
from ingest.transport.graphql import GraphQL
from ingest.transport.json_fields import Json, dig, has_more, nodes, objects, text_at
from ingest.transport.one_by_one import read_each

# Events are listed oldest first, so the latest of a longer list would cost too many requests.
MOST_EVENT_PAGES = 3


class Extras:
    def __init__(self, graphql: GraphQL, rest: Rest) -> None:
        self._graphql = graphql
        self._rest = rest
        self._size = BatchSize(MOST_PER_PAGE)

    async def add(self, kind: ItemKind, items: Sequence[Envelope]) -> None:
        """Add to the `raw` of these items, which are all of one project."""
        opened = [item for item in items if item.raw.get("state") == "opened"]
        if kind is not ISSUE:
            await self._add_notes(kind, [item for item in opened if has_reviewers(item.raw)])
            return
        # A plain issue's parent is an epic, which is a group's item.
        for item, node in await self._ask(queries.PARENTS, [i for i in items if type_of(i.raw)]):
            item.raw[PARENT] = _parent_in(node)
        touched = [item for item in opened if not is_untouched(item.raw)]
        await self._add_notes(kind, touched)
        await read_each(touched, self._add_events)

    async def _add_notes(self, kind: ItemKind, items: Sequence[Envelope]) -> None:
        for item, node in await self._ask(queries.system_notes(kind), items):
            item.raw[SYSTEM_NOTES] = node.get("notes")

    async def _add_events(self, issue: Envelope) -> None:
        """Only REST has label and state events, and only one issue at a time."""
        route = *project_route(issue.handle.scope), ISSUE.resource, str(issue.raw["iid"])
        for name in EVENT_KINDS:
            rows: list[Json] = []
            for number in range(1, MOST_EVENT_PAGES + 1):
                try:
                    page = await self._rest.page((*route, name), number, MOST_PER_PAGE)
                except (Forbidden, NotFound):
                    return
                rows += page.rows
                if not page.more:
                    issue.raw[name] = rows
                    break

    async def _ask(
        self, query: GraphQLRequest, items: Sequence[Envelope]
    ) -> list[tuple[Envelope, Json]]:
        """Pair each item with its node, unless GitLab gave none."""
        parts = await self._size.split(items, partial(self._ask_once, query))
        return [pair for part in parts for pair in part]

    async def _ask_once(
        self, query: GraphQLRequest, items: Sequence[Envelope]
    ) -> list[tuple[Envelope, Json]]:
        left = {str(item.raw["iid"]): item for item in items}
        path = items[0].handle.scope.repo
        answer = await self._graphql.execute(query, path=path, iids=list(left), first=len(left))
        listed = dig(answer.data, "project", "items")
        found = [(left.pop(node["iid"]), node) for node in nodes(listed) if node["iid"] in left]
        # A server may cap its pages below the size that was asked for.
        if found and left and has_more(listed):
            found += await self._ask_once(query, list(left.values()))
        return found


def _parent_in(work_item: Json) -> str | None:
    """A work item and the issue that it is have the same number in their ids."""
    for widget in objects(work_item.get("widgets")):
        if dig(widget, "parent", "project") and (id := text_at(widget, "parent", "id")):
            return f"{ISSUE.name}/{id.rpartition('/')[2]}"
    return None
