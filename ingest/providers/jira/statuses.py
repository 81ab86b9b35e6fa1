"""Keeps the site's statuses between requests."""

from collections.abc import Set

from ingest.errors import Forbidden
from ingest.providers.jira.rest import Rest
from ingest.providers.jira.translate import is_backlog, status_from
from ingest.transport.json_fields import objects, text_at
from model.items.item import Status


class Statuses:
    def __init__(self, rest: Rest) -> None:
        self._rest = rest
        self.by_id: dict[str, Status] = {}
        # These are the ids that were looked for. A changelog may name a status that is gone.
        self._sought: set[str] = set()
        self.backlog_ids: set[str] = set()
        self.notes: tuple[str, ...] = ()
        self.loaded = False

    async def learn(self, ids: Set[str]) -> None:
        if not ids <= self.by_id.keys() | self._sought:
            await self.load()
            self._sought |= ids

    async def load(self) -> None:
        try:
            statuses = objects(await self._rest.get("status"))
            self.notes = ()
        except Forbidden:
            statuses = []
            self.notes = ("Jira does not let the account list statuses: start times are unknown",)
        by_id = {id: status for status in statuses if (id := text_at(status, "id"))}
        self.by_id |= {id: status_from(status) for id, status in by_id.items()}
        self.backlog_ids = {id for id, status in by_id.items() if is_backlog(status)}
        self.loaded = True
