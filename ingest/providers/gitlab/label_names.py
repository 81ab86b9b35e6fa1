"""Finds the names of the labels that GitLab's notes refer to by id."""

from collections.abc import Collection, Iterable

from ingest.errors import Forbidden
from ingest.providers.gitlab.responses import NotFound
from ingest.providers.gitlab.rest import MOST_PER_PAGE, Rest, project_route
from ingest.transport.json_fields import Json, text_at
from ingest.transport.recent import Recent
from model.items.keys import ScopeName

# A group can have thousands of labels, which are too many to list for each delivery.
_KEPT_SECONDS = 3600
_MOST_PAGES = 50


class LabelNames:
    """An id is unique in the instance, so projects share what is known of a group's labels."""

    def __init__(self, rest: Rest) -> None:
        self._rest = rest
        self._names = Recent[str, str](_KEPT_SECONDS)
        self._not_listed = Recent[tuple[ScopeName, str], bool](_KEPT_SECONDS)

    def learn(self, labels: Iterable[Json]) -> None:
        for label in labels:
            if (id := text_at(label, "id")) and (name := text_at(label, "name")):
                self._names.put(f"~{id}", name)

    async def of(self, scope: ScopeName, references: Collection[str]) -> dict[str, str]:
        """Leave out another project's labels, such as `acme/web~12` on an issue that was moved."""
        wanted = {
            each
            for each in references
            if each.startswith("~") and not self._not_listed.peek((scope, each))
        }
        await self._list_until_known(scope, wanted)
        names = {each: name for each in references if (name := self._names.peek(each))}
        for each in wanted - names.keys():
            self._not_listed.put((scope, each), True)
        return names

    async def _list_until_known(self, scope: ScopeName, wanted: Collection[str]) -> None:
        """A project's list includes the labels of the groups above it."""
        for number in range(1, _MOST_PAGES + 1):
            if all(map(self._names.peek, wanted)):
                return
            try:
                page = await self._rest.page(
                    (*project_route(scope), "labels"), number, MOST_PER_PAGE
                )
            except (Forbidden, NotFound):
                return
            self.learn(page.rows)
            if not page.more:
                return
