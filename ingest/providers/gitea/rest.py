"""Sends requests to Gitea's REST API."""

from collections.abc import Sequence
from itertools import count
from typing import Any
from urllib.parse import quote

from yarl import URL

from ingest.errors import UnexpectedReply
from ingest.providers.gitea.paging import Rows
from ingest.providers.gitea.responses import PARSER, WRITE_PARSER, NotFound
from ingest.providers.gitea.settings import GiteaSettings
from ingest.transport.credentials import Fixed
from ingest.transport.http import Http, HttpContext
from ingest.transport.json_fields import Json, dig, objects
from ingest.transport.reply import Reply
from model.items.keys import ScopeName
from model.tickets.ticket import LARGEST_FILE

# This holds unless an administrator has changed MAX_RESPONSE_ITEMS.
MOST_PER_PAGE = 50

Route = Sequence[str | int]


def in_repository(repo: str, *parts: str | int) -> Route:
    return "repos", *repo.split("/", 1), *parts


def scope_of(repository: Json) -> ScopeName:
    name, id = repository["full_name"].lower(), str(repository["id"])
    return ScopeName(name, id, archived=bool(repository.get("archived")))


def rows_in(reply: Reply, within: str | None = None) -> list[Json]:
    """Return the reply's list. Taking anything else for an empty one would lose items."""
    rows = dig(reply.json, within) if within else reply.json
    if not isinstance(rows, list | None):
        raise UnexpectedReply("Gitea sent no list")
    return objects(rows)


def page_in(reply: Reply, number: int) -> Rows:
    """Parse the reply to a request for that page of issues."""
    rows, linked = rows_in(reply), "Link" in reply.headers
    if not linked and reply.number("X-Total-Count") != len(rows) and number == 1:
        raise UnexpectedReply("a proxy must pass on Gitea's Link and X-Total-Count headers")
    return Rows(rows, 'rel="next"' in reply.headers.get("Link", ""), reply.as_of)


class Rest:
    def __init__(self, settings: GiteaSettings, http_context: HttpContext) -> None:
        token = settings.token.get_secret_value().strip() if settings.token else ""
        credential = Fixed({"Authorization": f"token {token}"})
        self._http = Http(http_context, PARSER, credential)
        self._writes = Http(http_context, WRITE_PARSER, credential)
        self._root = settings.rest_url
        self.site = settings.rest_url.removesuffix("/api/v1")

    async def get(self, route: Route, **params: Any) -> Reply:
        """Send a GET. A repository's or owner's former name redirects, until another takes it."""
        return await self._http.send("GET", self._url(route), params=params)

    async def write(self, method: str, route: Route, body: Json | None = None) -> Reply:
        return await self._writes.send(method, self._url(route), json=body)

    async def download(self, url: str) -> bytes:
        return await self._http.download(url, LARGEST_FILE)

    async def download_tail(self, route: Route, most: int) -> str:
        return await self._http.download_tail(self._url(route), most)

    async def one(self, route: Route) -> Json:
        if not isinstance(found := (await self.get(route)).json, dict):
            raise UnexpectedReply("Gitea sent no object")
        return found

    async def maybe(self, route: Route) -> Json | None:
        try:
            return await self.one(route)
        except NotFound:
            return None

    async def repository(self, scope: ScopeName) -> Json | None:
        id = scope.provider_id
        return await self.maybe(("repositories", id) if id else in_repository(scope.repo))

    async def every(
        self, route: Route, within: str | None = None, *, counted: bool = True, **params: Any
    ) -> list[Json]:
        """Read a whole list. Some state no total, and a server may cap pages below `limit`.

        A list that is not `counted` gives each page's length as its total.
        """
        rows: list[Json] = []
        previous = None
        for number in count(1):
            reply = await self.get(route, **params, page=number, limit=MOST_PER_PAGE)
            # A list that is not paged at all gives the same rows again.
            if not (page := rows_in(reply, within)) or page == previous:
                break
            rows += (previous := page)
            if counted and 0 < (reply.number("X-Total-Count") or 0) <= len(rows):
                break
        return rows

    def _url(self, route: Route) -> URL:
        return URL("/".join([self._root, *(quote(str(part), safe="") for part in route)]))
