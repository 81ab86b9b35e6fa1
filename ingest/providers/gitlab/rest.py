"""Reads objects and lists from GitLab's REST API, and writes objects."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any
from urllib.parse import quote

from yarl import URL

from ingest.errors import ProviderError
from ingest.providers.gitlab.responses import NotFound
from ingest.transport.http import Http
from ingest.transport.json_fields import Json, objects
from ingest.transport.reply import Reply
from model.items.keys import ScopeName

MOST_PER_PAGE = 100
# Without this, GitLab serves merge requests from a cache that can be eight hours old.
UNCACHED = {"with_labels_details": "true"}

# A route is the parts of a path. A project's full path is one part.
Route = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Rows:
    """`size` is the page size that the server used."""

    rows: list[Json]
    more: bool
    size: int
    as_of: datetime


def project_route(scope: ScopeName) -> Route:
    return "projects", scope.provider_id or scope.repo


class Rest:
    def __init__(self, http: Http, site: str) -> None:
        self._http = http
        self._root = f"{site}/api/v4"

    async def one(self, route: Route, **params: Any) -> Json:
        return _object_in(await self.get(route, **params))

    async def dated(self, route: Route) -> tuple[Json, datetime]:
        """Return the object, and a time before which it shows every change."""
        reply = await self.get(route)
        return _object_in(reply), reply.as_of

    async def write(self, method: str, route: Route, body: Json) -> Json:
        return _object_in(await self._http.send(method, self._url(route), json=body))

    async def download(self, route: Route, most: int) -> bytes:
        return await self._http.download(self._url(route), most)

    async def download_tail(self, route: Route, most: int) -> str:
        return await self._http.download_tail(self._url(route), most)

    async def project(self, scope: ScopeName) -> Json | None:
        """Read the project, to which a former path redirects too."""
        try:
            return await self.one(project_route(scope))
        except NotFound:
            return None

    async def page(self, route: Route, number: int, size: int, **params: Any) -> Rows:
        reply = await self.get(route, **params, page=number, per_page=size)
        if not isinstance(reply.json, list):
            raise _not_the_api(reply)
        # The link is not followed: behind a proxy it can name another address.
        more = bool(reply.number("X-Next-Page")) or 'rel="next"' in reply.headers.get("Link", "")
        return Rows(objects(reply.json), more, reply.number("X-Per-Page") or size, reply.as_of)

    async def every(self, route: Route, **params: Any) -> list[Json]:
        """Read a whole list. An empty page need not be the last: rows are filtered after paging."""
        found, _ = await self._to_the_end(route, params)
        return list(found.values())

    async def every_despite_deletions(self, route: Route, **params: Any) -> list[Json]:
        """Read a whole list that grows only at its end, and from which anyone may delete.

        A deletion pulls a row onto a page that was read, so the pages are read backwards too.
        """
        found, last = await self._to_the_end(route, params)
        for number in range(last - 1, 0, -1):
            page = await self.page(route, number, MOST_PER_PAGE, **params)
            found |= {row.get("id"): row for row in page.rows}
        return list(found.values())

    async def _to_the_end(self, route: Route, params: Json) -> tuple[dict[Any, Json], int]:
        """Return the rows by id, and the last page's number."""
        found: dict[Any, Json] = {}
        number = 1
        while True:
            page = await self.page(route, number, MOST_PER_PAGE, **params)
            before = len(found)
            found |= {row.get("id"): row for row in page.rows}
            if not page.more:
                return found, number
            if page.rows and len(found) == before:
                raise ProviderError(f"GitLab's list of {route[-1]} repeats a page")
            number += 1

    async def get(self, route: Route, **params: Any) -> Reply:
        return await self._http.send("GET", self._url(route), params=params)

    def _url(self, route: Route) -> URL:
        return URL("/".join([self._root, *(quote(part, safe="") for part in route)]))


def _object_in(reply: Reply) -> Json:
    if not isinstance(reply.json, dict) or "id" not in reply.json:
        raise _not_the_api(reply)
    return reply.json


def _not_the_api(reply: Reply) -> ProviderError:
    return ProviderError(
        f"GitLab answered HTTP {reply.status} with something other than its API's JSON;"
        " check LANEWAY_GITLAB_URL"
    )
