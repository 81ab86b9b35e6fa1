"""Keeps the site's statuses between requests."""

from collections.abc import Set

from ingest.errors import Forbidden
from ingest.providers.jira.rest import Rest
from ingest.providers.jira.translate import is_backlog
from ingest.transport.json_fields import objects, text_at


class Statuses:
    def __init__(self, rest: Rest) -> None:
        self._rest = rest
        # This maps status ids to category keys, or to "" for one that only a changelog names.
        self.categories: dict[str, str] = {}
        self.backlog_ids: set[str] = set()
        self.notes: tuple[str, ...] = ()
        self.loaded = False

    async def learn(self, ids: Set[str]) -> None:
        if not ids <= self.categories.keys():
            await self.load()
            self.categories = dict.fromkeys(ids, "") | self.categories

    async def load(self) -> None:
        try:
            statuses = objects(await self._rest.get("status"))
            self.notes = ()
        except Forbidden:
            statuses = []
            self.notes = ("Jira does not let the account list statuses: start times are unknown",)
        by_id = {id: status for status in statuses if (id := text_at(status, "id"))}
        self.categories |= {
            id: text_at(status, "statusCategory", "key") or "" for id, status in by_id.items()
        }
        self.backlog_ids = {id for id, status in by_id.items() if is_backlog(status)}
        self.loaded = True
