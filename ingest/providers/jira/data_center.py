"""Reads from Jira Data Center, which searches by offset and has no bulk fetch."""

from collections.abc import Sequence

from ingest.errors import ProviderError
from ingest.providers.jira.edition import NAMING_FIELDS, Fetched, Listed, is_whole, one_issue
from ingest.providers.jira.jql import among
from ingest.providers.jira.responses import Denied
from ingest.providers.jira.rest import Rest, rows
from ingest.providers.jira.translate import handle_of
from ingest.transport.json_fields import Json, objects
from ingest.transport.one_by_one import read_each
from ingest.transport.reply import Reply
from model.chunks import chunks
from model.items.keys import Handle, ScopeName
from model.sync.walk import Position

# Up to this many issues are read one by one, which is live. More go through the search index.
FEW = 5
_NAMES_AT_ONCE = 250


class DataCenter:
    def __init__(self, rest: Rest) -> None:
        self._rest = rest

    async def search(
        self, jql: str, position: Position, size: int, fields: Sequence[str]
    ) -> Listed:
        """Search in the order of keys, which no edit changes. The cursor is `offset:last number`.

        When an issue leaves the list, the rest slide up past the offset. So each page starts on the
        last row of the one before, and steps back until it finds a row that it has seen.
        """
        offset, last = map(int, (position.cursor or "0:0").split(":"))
        start, ordered = max(0, offset - 1), f"{jql} ORDER BY key ASC"
        while True:
            reply = await self._search(ordered, start, size + bool(offset), fields)
            issues = rows(reply.json, "issues")
            if not start or (issues and _number(issues[0]) <= last):
                break
            start = max(0, start - size)
        if not isinstance(total := reply.json.get("total"), int):
            raise ProviderError("unexpected reply: Jira's search gave no total")
        end = start + len(issues)
        return Listed(
            issues=[issue for issue in issues if not 0 < _number(issue) <= last],
            as_of=reply.as_of,
            more=end < total,
            cursor=f"{end}:{max([last, *map(_number, issues)])}",
        )

    async def fetch(self, handles: Sequence[Handle], fields: Sequence[str]) -> Fetched:
        issues: list[Json] = []
        if len(handles) > FEW:
            reply = await self._search(among(handles), 0, len(handles), fields, validate=False)
            issues = rows(reply.json, "issues")
        # The index lacks what is new or archived, so only a direct read shows an issue gone.
        found = {
            name for each in map(handle_of, issues) for name in (each.id_or_key, str(each.key))
        }
        unfound = [handle for handle in handles if handle.id_or_key not in found]
        hidden = []

        async def read(handle: Handle) -> Json | None:
            try:
                return await one_issue(self._rest, handle, fields)
            except Denied:
                hidden.append(handle)
                return None

        issues += filter(None, await read_each(unfound, read))
        return Fetched(issues, hidden=hidden)

    async def named(self, jql: str, most: int) -> Listed:
        """Ask for one page only: with more, a row could slip between two."""
        reply = await self._search(jql, 0, most, NAMING_FIELDS)
        issues = rows(reply.json, "issues")
        more = reply.json.get("total") != len(issues)
        return Listed(issues=issues, as_of=reply.as_of, more=more, cursor=None)

    async def existing(self, handles: Sequence[Handle]) -> list[Json]:
        issues = []
        for part in chunks(handles, _NAMES_AT_ONCE):
            reply = await self._search(among(part), 0, len(part), NAMING_FIELDS, validate=False)
            issues += rows(reply.json, "issues")
        return issues

    async def every_project(self) -> list[Json]:
        return objects(await self._rest.get("project"))

    async def projects(self, scopes: Sequence[ScopeName]) -> list[Json]:
        return await self.every_project()

    async def _search(
        self,
        jql: str,
        start: int,
        size: int,
        fields: Sequence[str],
        *,
        validate: bool = True,
    ) -> Reply:
        return await self._rest.post(
            "search",
            jql=jql,
            startAt=start,
            maxResults=size,
            fields=fields,
            expand=["changelog"] if is_whole(fields) else None,
            validateQuery=validate,
        )


def _number(issue: Json) -> int:
    key = handle_of(issue).key
    return key.number if key else 0
