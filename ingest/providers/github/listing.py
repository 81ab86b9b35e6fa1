"""Pages a repository's lists of issues and pull requests, newest first."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import takewhile

from gql import GraphQLRequest

from ingest.errors import ProviderError
from ingest.providers.github import queries
from ingest.providers.github.partial import PLANNING, TIMELINE, errors_at, mark_missing_parts
from ingest.providers.github.reader import Reader
from ingest.providers.github.responses import failure
from ingest.providers.github.translate import handle_of, scope_of
from ingest.source import Page, Reading
from ingest.transport.graphql import connection_in
from ingest.transport.json_fields import Json, dig, has_more, moment, next_cursor, nodes, stamp
from model.items.keys import ScopeName
from model.sync.walk import Position, Window

PAGE_SIZE = 100
# Points follow the size that is asked for, and most lists are short. So a list begins with as many
# rows as one point pays for: a point is a hundred lists, rounded, and the page itself is one.
_LISTS_IN_A_POINT = 148
_LISTS_IN_TWO_POINTS = 248
_LISTS_IN_A_ROW = {"Issue": 4, "PullRequest": 9}

_UNNAMED = "Some items are left out: GitHub lists them, but does not even give their numbers."


@dataclass(frozen=True, slots=True)
class Kind:
    type: str
    states: tuple[str, ...] | None = None
    any_age: bool = False

    @property
    def has_timelines(self) -> bool:
        """A closed issue's timeline is of no use. A pull request's dates its first request."""
        return self.type == "PullRequest" or not self.states or "OPEN" in self.states


COLD = {
    "open issues": Kind("Issue", ("OPEN",), any_age=True),
    "open pull requests": Kind("PullRequest", ("OPEN",), any_age=True),
    "closed issues": Kind("Issue", ("CLOSED",)),
    "closed pull requests": Kind("PullRequest", ("CLOSED", "MERGED")),
}
FINISHED = ("closed issues", "closed pull requests")
CHANGED = {"issues": Kind("Issue"), "pull requests": Kind("PullRequest")}


class Listing:
    def __init__(self, reader: Reader, scope: ScopeName, name: str, window: Window) -> None:
        self._reader = reader
        self._scope = scope
        self._kind = (COLD | CHANGED)[name]
        self._window = window
        self._since = None if self._kind.any_age else window.since
        self._named = queries.named_listing(self._kind.type)
        unwanted = () if self._kind.has_timelines else (TIMELINE,)
        self._whole = queries.whole_listing(self._kind.type, reader.lacking.union(unwanted))

    async def page(self, position: Position, size: int) -> Page:
        after = position.cursor
        if not after and position.reached:
            after = await self._seek(position.reached)
        # Most lists end with their first page, so none is skimmed before that has been read.
        if (until := self._window.until) and position.reached and position.reached > until:
            after = await self._skip_newer(until, after)
        if not self._window.ids_only:
            size = min(size, self._most_rows(is_first=not after))
        if self._kind.type == "Issue" or self._window.ids_only:
            return await self._page(after, size)
        return await self._reader.pulls.ask(size, partial(self._page, after))

    def _most_rows(self, *, is_first: bool) -> int:
        kind = self._kind
        planning = len(PLANNING - self._reader.lacking) if kind.type == "Issue" else 0
        lists = _LISTS_IN_A_ROW[kind.type] + kind.has_timelines + planning
        if is_first:
            return _LISTS_IN_A_POINT // lists
        most = queries.TIMELINES_AT_ONCE if kind.has_timelines else PAGE_SIZE
        # With projects, a full page that turns out nearly empty would waste up to six points.
        # And one more pull request than two points pay for would cost a third.
        is_costly = planning or kind.type == "PullRequest"
        return min(most, _LISTS_IN_TWO_POINTS // lists) if is_costly else most

    async def _page(self, after: str | None, size: int) -> Page:
        ids_only = self._window.ids_only
        connection, as_of = await self._ask(self._named if ids_only else self._whole, after, size)
        listed = nodes(connection)
        rows = [row for row in listed if not self._too_old(row)]
        whole = Reading() if ids_only else await self._reader.complete(rows)
        return Page(
            items=whole.items,
            aside=whole.aside,
            handles=list(map(handle_of, rows)) if ids_only else (),
            notes=[*whole.notes, *([_UNNAMED] if None in connection["nodes"] else ())],
            as_of=as_of,
            more=has_more(connection) and not (listed and self._too_old(listed[-1])),
            cursor=next_cursor(connection),
            reached=_reached(rows),
        )

    def _too_old(self, row: Json) -> bool:
        updated = moment(row.get("updatedAt"))
        return bool(self._since and updated and updated < self._since.replace(microsecond=0))

    async def _seek(self, reached: datetime) -> str | None:
        """Skim down to a cursor from before that time, since no filter starts a list there."""
        cursors: list[str | None] = [None]
        while True:
            connection, _ = await self._ask(self._named, cursors[-1], PAGE_SIZE)
            cursor, last = next_cursor(connection), _reached(nodes(connection))
            if cursor in cursors or not last or last <= reached:
                return cursors[-1]
            cursors.append(cursor)

    async def _skip_newer(self, until: datetime, after: str | None) -> str | None:
        """Skim past the rows that were updated after that time, at a twelfth of their cost."""
        size, seen = PAGE_SIZE, {after, None}
        while size:
            connection, _ = await self._ask(self._named, after, size)
            times = (moment(dig(row, "updatedAt")) for row in connection["nodes"])
            newer = len(list(takewhile(lambda time: time and time > until, times)))
            # Only a page's end has a cursor, so it is asked for again without the older rows.
            if newer < len(connection["nodes"]):
                size = min(newer, size - 1)
                continue
            if (cursor := dig(connection, "pageInfo", "endCursor")) in seen:
                break
            seen.add(after := cursor)
            if size < PAGE_SIZE or not has_more(connection):
                break
        return after

    async def _ask(
        self, query: GraphQLRequest, after: str | None, size: int
    ) -> tuple[Json, datetime]:
        owner, _, name = self._scope.repo.partition("/")
        states = {"states": self._kind.states} if self._kind.states else {}
        narrowed: Json = states
        if self._kind.type == "Issue" and self._since:
            narrowed = {"filter": {"since": stamp(self._since.replace(microsecond=0)), **states}}
        answer = await self._reader.api.execute(
            query, owner=owner, name=name, first=size, after=after, **narrowed
        )
        path = ("repository", queries.list_name(self._kind.type))
        rows = dig(answer.data, *path, "nodes") or ()
        if errors := [each for each in answer.errors if len(each["path"]) <= len(path) + 1]:
            raise failure(errors)
        for index, row in enumerate(rows):
            errors += mark_missing_parts(row, errors_at(answer, *path, "nodes", index))
        # A row that failed is often null, and has no id. The walk then asks for the names alone.
        if errors and query is self._whole:
            raise ProviderError(str(failure(errors)))
        connection = connection_in(answer.data, *path)
        if scope_of(answer.data["repository"]).provider_id != self._scope.provider_id:
            raise ProviderError(f"another repository has just taken the name {self._scope.repo}")
        return connection, answer.as_of


def _reached(rows: list[Json]) -> datetime | None:
    return moment(rows[-1].get("updatedAt")) if rows else None
