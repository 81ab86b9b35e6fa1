"""Adds the parts that only some items need: an issue's parent and its activity.

An item can do without each of them, so one that GitLab fails to give is left out.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from gql import GraphQLRequest

from ingest.pipeline.batch import Envelope
from ingest.providers.gitlab import queries
from ingest.providers.gitlab.history import ACTIVITY, Activity, labels_in, needs_activity
from ingest.providers.gitlab.kinds import ISSUE, ItemKind
from ingest.providers.gitlab.label_names import LabelNames
from ingest.providers.gitlab.planning import PARENT, type_of
from ingest.providers.gitlab.responses import UnknownFields
from ingest.providers.gitlab.rest import MOST_PER_PAGE, Rest
from ingest.transport.batch_size import BatchSize
from ingest.transport.graphql import GraphQL
from ingest.transport.json_fields import Json, dig, has_more, nodes, objects, text_at


class Extras:
    def __init__(self, graphql: GraphQL, rest: Rest) -> None:
        self._graphql = graphql
        self._labels = LabelNames(rest)
        self._size = BatchSize(MOST_PER_PAGE)
        self._activity_size = BatchSize(queries.ACTIVITIES_AT_ONCE)
        self._newest_first = True

    async def add(self, kind: ItemKind, items: Sequence[Envelope]) -> None:
        """Add to the `raw` of these items, which are all of one project."""
        if kind is not ISSUE:
            return
        # A plain issue's parent is an epic, which is a group's item.
        typed = [item for item in items if type_of(item.raw)]
        for item, node in await self._ask(queries.PARENTS, typed, self._size):
            item.raw[PARENT] = _parent_in(node)
        self._labels.learn(label for item in items for label in objects(item.raw.get("labels")))
        if touched := [item for item in items if needs_activity(item.raw)]:
            await self._add_activity(touched)

    async def _add_activity(self, issues: Sequence[Envelope]) -> None:
        found = await self._activities(issues)
        opened = (activity for issue, activity in found if issue.raw.get("state") == "opened")
        notes = [note for activity in opened for note in activity.notes]
        references = {each for note in notes for part in labels_in(note) for each in part}
        names = await self._labels.of(issues[0].handle.scope, references)
        for issue, activity in found:
            issue.raw[ACTIVITY] = replace(activity, label_names=names)

    async def _activities(self, issues: Sequence[Envelope]) -> list[tuple[Envelope, Activity]]:
        newest_first = self._newest_first
        try:
            pairs = await self._ask(queries.activity(newest_first), issues, self._activity_size)
        except UnknownFields as error:
            if not newest_first or error.names != {"sort"}:
                raise
            self._newest_first = False
            return await self._activities(issues)
        return [(issue, it) for issue, node in pairs if (it := _activity_in(node, newest_first))]

    async def _ask(
        self, query: GraphQLRequest, items: Sequence[Envelope], size: BatchSize
    ) -> list[tuple[Envelope, Json]]:
        """Pair each item with its node, unless GitLab gave none."""
        parts = await size.split(items, partial(self._ask_once, query))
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


def _activity_in(work_item: Json, newest_first: bool) -> Activity | None:
    """Return None if the latest entries are not there, or GitLab failed to give any of them."""
    lists = (widget.get("discussions") for widget in objects(work_item.get("widgets")))
    listed = next(filter(None, lists), None)
    if not listed or (has_more(listed) and not newest_first):
        return None
    entries = [nodes(each, "notes") for each in listed.get("nodes") or ()]
    if not all(entries):
        return None
    notes = [note for entry in entries for note in entry]
    return Activity(notes[::-1] if newest_first else notes, from_the_start=not has_more(listed))
