"""Finds and fetches the files that were uploaded to an issue, always without the credential.

No API serves them. GitHub signs an image's or a video's address for five minutes when it renders
a text, and gives any other file to strangers only if its repository is public.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from html.parser import HTMLParser

from yarl import URL

from ingest.errors import Declined
from ingest.providers.github.partial import found
from ingest.providers.github.settings import PUBLIC_HOST, GitHubSettings
from ingest.providers.github.tickets import queries
from ingest.providers.github.tickets.activity import authors_of
from ingest.transport.credentials import Fixed
from ingest.transport.graphql import GraphQL
from ingest.transport.http import Http, HttpContext, ResponseParser
from ingest.transport.json_fields import Json, text_at
from model.tickets.details import TicketFile
from model.tickets.ticket import LARGEST_FILE, Actor

_SIGNED_IMAGES = "https://private-user-images.githubusercontent.com"
_OLD_IMAGES = "https://user-images.githubusercontent.com"
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_SIGNED_PATH = re.compile(
    rf"(?:/storage)?(?:/user)?/(?P<uploader>\d+)/(?:\d+-|files/)(?P<id>{_UUID})(?P<type>\.\w+|)"
)
_FILE_PATH = re.compile(r"/(?:user-attachments|[\w.-]+/[\w.-]+)/files/\d+/[^/]+")
_OLD_IMAGE_PATH = re.compile(r"/\d+/[\w-]+\.\w+")
_PLAIN_NAME = re.compile(r"[\w.-]{1,40}")
_ADDRESS = re.compile(r"https?://[^\s<>\"'()\[\]]+")
# A file's host shares no budget with the API, so its refusals must not hold up other requests.
_FILE_HOST = ResponseParser("GitHub", lambda _: None, lambda _: None)


class Uploads:
    """A signed file's `source` is its unsigned address, with its text's id as the fragment."""

    def __init__(self, settings: GitHubSettings, http_context: HttpContext) -> None:
        self._anonymous = Http(http_context, _FILE_HOST, Fixed({}))
        own = {f"https://{settings.host}", str(settings.graphql_url.origin())}
        self._signing = {*own, _SIGNED_IMAGES, f"https://media.{settings.host}"}
        # Any other server answers a stranger with its sign-in page, which would pass for the file.
        self._public = own if settings.host == PUBLIC_HOST else set()

    def files_in(self, text: Json, author: Actor, at: datetime) -> Iterator[TicketFile]:
        """Yield the uploads that a description or a comment shows.

        A signed one counts only if one of the text's authors uploaded it. GitHub signs for the
        credential, which may see projects that they may not.
        """
        uploaders = {text_at(each, "databaseId") for each in authors_of(text)}
        written = _ADDRESS.findall(text["body"])
        files = {}
        for url, description in _addresses_in(text["bodyHTML"]):
            if (signed := self._signed(url)) and signed["uploader"] in uploaders:
                name = _name(signed, description)
                source = url.with_query(None).with_fragment(text["id"])
                mention = next((each for each in written if signed["id"] in each), None)
            elif self._is_public(url):
                name, source = url.name, url
                mention = str(url) if str(url) in text["body"] else None
            else:
                continue
            if mention:
                files[mention] = TicketFile(
                    name=name, source=str(source), author=author, at=at, mention=mention
                )
        yield from files.values()

    async def download(self, api: GraphQL, file: TicketFile) -> bytes:
        source = URL(file.source, encoded=True)
        if not self._is_public(source):
            return await self._anonymous.download(await self._sign(api, source), LARGEST_FILE)
        try:
            return await self._anonymous.download(source, LARGEST_FILE)
        except Declined as refusal:
            if "HTTP 404" not in str(refusal):
                raise
            raise Declined(
                "the file is gone or private: of a private repository's uploads, GitHub's API gives"
                " only images and videos"
            ) from None

    async def _sign(self, api: GraphQL, source: URL) -> URL:
        text = found(await api.execute(queries.RENDERED, id=source.fragment), "node")
        for url, _ in _addresses_in(text_at(text, "bodyHTML") or ""):
            if self._signed(url) and url.with_query(None) == source.with_fragment(None):
                return url
        raise Declined("the issue no longer shows the file")

    def _signed(self, url: URL) -> re.Match[str] | None:
        is_signed = url.query_string and _origin(url) in self._signing
        return _SIGNED_PATH.fullmatch(url.raw_path) if is_signed else None

    def _is_public(self, url: URL) -> bool:
        if _origin(url) == _OLD_IMAGES:
            return bool(_OLD_IMAGE_PATH.fullmatch(url.raw_path))
        return _origin(url) in self._public and bool(_FILE_PATH.fullmatch(url.raw_path))


def _name(signed: re.Match[str], description: str) -> str:
    """Only an image's description may keep its name. Readers do not see it, so take no sentence."""
    stem = description.removesuffix(signed["type"])
    is_name = _PLAIN_NAME.fullmatch(stem) and stem.lower() != "image"
    return (stem if is_name else signed["id"]) + signed["type"]


def _origin(url: URL) -> str:
    return f"{url.scheme}://{url.raw_authority}"


def _addresses_in(html: str) -> list[tuple[URL, str]]:
    """Return each address that is shown or linked, with its description if it is an image's."""
    parser = _Addresses()
    parser.feed(html)
    return parser.found


class _Addresses(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.found: list[tuple[URL, str]] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        for name, value in attrs:
            if name in ("src", "href") and value:
                with suppress(ValueError):
                    self.found.append((URL(value, encoded=True), dict(attrs).get("alt") or ""))
