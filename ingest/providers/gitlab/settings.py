"""Declares the settings of a GitLab connection."""

import re
from typing import Any

from pydantic import HttpUrl, SecretStr, field_validator

from ingest.plugin import ConnectionSettings
from model.errors import Refused
from model.items.keys import Key
from model.items.references import LONGEST, NUMBER, OWNER_AND_NAME, PATH, ItemUrls, UrlShape

URL_SHAPES = (
    UrlShape(rf"/(?P<repo>{PATH})/-/merge_requests/(?P<number>{NUMBER})", "!", pull=True),
    UrlShape(rf"/(?P<repo>{PATH})/-/(?:issues|work_items)/(?P<number>{NUMBER})", "#"),
    # GitLab wrote URLs this way before it had `/-/`.
    UrlShape(rf"/(?P<repo>{OWNER_AND_NAME})/issues/(?P<number>{NUMBER})", "#"),
)

_URLS = ItemUrls(URL_SHAPES)
_SEGMENT = r"(?!\.+(?:/|$))[a-z0-9_.][a-z0-9_.-]{0,254}"
_PATH = re.compile(rf"{_SEGMENT}(?:/{_SEGMENT}){{0,20}}/(?:{_SEGMENT}|\*)")
_ADDRESS = re.compile(
    r"(?:(?:https?|ssh)://(?:[^/]*@)?(?P<web>[^/:]+)(?::\d+)?/|[\w.-]+@(?P<ssh>[^/:]+):)(?P<path>.*)"
)


class GitLabSettings(ConnectionSettings):
    token: SecretStr | None = None
    url: HttpUrl = HttpUrl("https://gitlab.com")
    include_confidential: bool = False
    # Linear comments on GitLab as whoever owns its token, so no name is safe as a default.
    linkback_bots: tuple[str, ...] = ()
    # Where the server is too old to list links in bulk, spend a request on each item.
    links_item_by_item: bool = False

    @field_validator("url", mode="before")
    @classmethod
    def _site(cls, value: Any) -> str:
        """Accept a bare host or the address of the API too, since people paste those."""
        url = re.sub(r"/api(?:/v4|/graphql)?$", "", str(value).strip().rstrip("/"))
        return url if "://" in url else f"https://{url}"

    @field_validator("linkback_bots", mode="before")
    @classmethod
    def _usernames(cls, value: Any) -> Any:
        names = value.split(",") if isinstance(value, str) else value
        if not isinstance(names, list | tuple):
            return value
        return tuple(filter(None, (str(name).strip().removeprefix("@").lower() for name in names)))

    @property
    def item_host(self) -> str:
        return (self.url.host or "").removeprefix("www.")

    @property
    def missing(self) -> str | None:
        return None if self.token else "GITLAB_TOKEN"

    @property
    def site(self) -> str:
        return str(self.url).rstrip("/")

    @property
    def item_root(self) -> str:
        return (self.url.path or "").rstrip("/").lower()

    def key_at(self, url: str) -> Key | None:
        """Return the key of the item at one of this server's URLs."""
        reference = _URLS.parse(url.lower().replace(f"{self.item_root}/", "/", 1))
        return reference.key if reference else None


def parse_project(entry: str, settings: GitLabSettings) -> str:
    """Parse a full path, `group/*`, or a pasted web or clone URL."""
    text = re.split("[?#]", entry.strip()[:LONGEST].lower())[0]
    if text.startswith((f"{settings.item_host}/", f"www.{settings.item_host}/")):
        text = f"https://{text}"
    if address := _ADDRESS.fullmatch(text):
        host = (address["web"] or address["ssh"]).removeprefix("www.")
        if host != settings.item_host:
            raise Refused(
                f"a GitLab project's URL is at {host}, but this connection is to"
                f" {settings.item_host}: set LANEWAY_GITLAB_URL, or write a path such as"
                " acme/platform/api"
            )
        root = settings.item_root if text.startswith("http") else ""
        text = f"/{address['path']}".removeprefix(f"{root}/")
    path = text.partition("/-/")[0].strip("/").removesuffix(".git")
    if address and path.startswith("groups/"):
        path = path.removeprefix("groups/").removesuffix("/*") + "/*"
    if not _PATH.fullmatch(path):
        # A clone URL can hold a token.
        shown = path if address else entry.strip()
        raise Refused(
            f"{shown[:200]!r} is not a GitLab project: write its full path, such as"
            " acme/platform/api, or acme/* for every project in a group"
        )
    return path
