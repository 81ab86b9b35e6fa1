"""Finds the ids of Data Center's epics, which its Epic Link field names only by key."""

from collections.abc import Sequence

from ingest.providers.jira.edition import NAMING_FIELDS, Edition, one_issue
from ingest.providers.jira.responses import Denied
from ingest.providers.jira.rest import Rest
from ingest.transport.json_fields import Json, text_at
from ingest.transport.one_by_one import read_each
from ingest.transport.recent import Recent
from model.items.keys import Handle, Key
from model.items.references import parse_key

# A key keeps its issue even after a move. Only a project that is made anew reuses one.
_KEPT_SECONDS = 3600


class Epics:
    def __init__(self, rest: Rest, edition: Edition) -> None:
        self._rest = rest
        self._edition = edition
        self._ids = Recent[Key, str](_KEPT_SECONDS)

    async def set_as_parents(self, issues: Sequence[Json], link_fields: Sequence[str]) -> None:
        """Give each issue its epic as `parent`, as Cloud does. A sub-task keeps its own."""
        linked = [(issue, key) for issue in issues if (key := _epic_key(issue, link_fields))]
        ids = await self._ids_of({key for _, key in linked})
        for issue, key in linked:
            issue["fields"]["parent"] = {"id": ids.get(key)}

    async def _ids_of(self, keys: set[Key]) -> dict[Key, str]:
        ids = {key: id for key in keys if (id := self._ids.peek(key))}
        for epic in await self._edition.existing([Handle(key=key) for key in keys - ids.keys()]):
            if (key := parse_key(text_at(epic, "key") or "")) and (id := text_at(epic, "id")):
                ids[key] = self._ids.put(key, id)
        # The index lacks an epic that is new or archived.
        unlisted = list(keys - ids.keys())
        for key, id in zip(unlisted, await read_each(unlisted, self._live_id), strict=True):
            if id:
                ids[key] = self._ids.put(key, id)
        if keys - ids.keys():
            # A bad token finds no epic either.
            await self._rest.whoami()
        return ids

    async def _live_id(self, key: Key) -> str | None:
        try:
            return text_at(await one_issue(self._rest, Handle(key=key), NAMING_FIELDS), "id")
        except Denied:
            return None


def _epic_key(issue: Json, link_fields: Sequence[str]) -> Key | None:
    if text_at(issue, "fields", "parent", "id"):
        return None
    keys = (parse_key(text_at(issue, "fields", id) or "") for id in link_fields)
    return next(filter(None, keys), None)
