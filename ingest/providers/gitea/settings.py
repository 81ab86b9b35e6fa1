"""Declares the settings of a Gitea connection."""

import re
from typing import Any

from pydantic import HttpUrl, SecretStr, field_validator
from yarl import URL

from ingest.plugin import ConnectionSettings
from model.errors import Refused
from model.items.references import LONGEST

_OWNER = r"(?P<owner>[a-z0-9][a-z0-9._-]{0,99})"
_NAME = r"(?P<name>\*|(?!\.\.?(?:/|$))[a-z0-9._-]{1,100}?)(?:\.git)?"
_PLAIN = re.compile(rf"{_OWNER}/{_NAME}/?")
_ADDRESS = re.compile(
    r"(?:(?P<scheme>https?|ssh)://(?:[^/]*@)?(?P<web>[^/:]+)(?::\d+)?/|[\w.-]+@(?P<ssh>[^/:]+):)"
    r"(?P<path>.*)"
)


class GiteaSettings(ConnectionSettings):
    token: SecretStr | None = None
    url: HttpUrl | None = None
    # Requests go here, if Laneway reaches the server at another address than people do.
    api_url: HttpUrl | None = None

    @field_validator("url", "api_url", mode="before")
    @classmethod
    def _site(cls, given: Any) -> str | None:
        """Accept a bare host or the address of the API too, since people paste those."""
        if not (
            text := re.sub(r"/api(?:/v1|/swagger)?$", "", str(given or "").strip().rstrip("/"))
        ):
            return None
        url = URL(text if "://" in text else f"https://{text}")
        if url.user or url.password:
            raise ValueError("leave the credential out of the address; set GITEA_TOKEN")
        return str(url.with_query(None).with_fragment(None))

    @property
    def item_host(self) -> str:
        return (self.url.host or "").removeprefix("www.") if self.url else ""

    @property
    def item_root(self) -> str:
        return (self.url.path or "").rstrip("/").lower() if self.url else ""

    @property
    def rest_url(self) -> str:
        return f"{str(self.api_url or self.url).rstrip('/')}/api/v1"

    @property
    def missing(self) -> str | None:
        needed = {"LANEWAY_GITEA_URL": self.url, "GITEA_TOKEN": self.token}
        return " and ".join(name for name, value in needed.items() if not value) or None


def parse_repository(entry: str, settings: GiteaSettings) -> str:
    """Parse `owner/name`, `owner/*`, or a pasted web or clone URL."""
    text = re.split("[?#]", entry.strip()[:LONGEST].lower())[0]
    if settings.url and re.match(rf"(?:www\.)?{re.escape(settings.item_host)}(?::\d+)?/.*/", text):
        text = f"https://{text}"
    if address := _ADDRESS.fullmatch(text):
        return _in_address(address, settings)
    if not (match := _PLAIN.fullmatch(text)):
        raise _no_repository(entry.strip().rpartition("@")[2])
    return f"{match['owner']}/{match['name']}"


def _in_address(address: re.Match[str], settings: GiteaSettings) -> str:
    host = (address["web"] or address["ssh"]).removeprefix("www.")
    if settings.url and host != settings.item_host:
        raise Refused(
            f"a Gitea repository's URL is at {host}, but this connection is to"
            f" {settings.item_host}: set LANEWAY_GITEA_URL, or write a name such as acme/shop"
        )
    path = f"/{address['path']}"
    if address["scheme"] in ("http", "https") and path.startswith(f"{settings.item_root}/"):
        path = path.removeprefix(settings.item_root)
    parts = path.strip("/").split("/")
    # An organisation's own pages are under /org, a name that no account can have.
    name = f"{parts[1]}/*" if parts[0] == "org" and parts[1:] else "/".join([*parts, "*"][:2])
    if not (match := _PLAIN.fullmatch(name)):
        raise _no_repository(path)
    return f"{match['owner']}/{match['name']}"


def _no_repository(shown: str) -> Refused:
    return Refused(
        f"{shown[:200]!r} is not a Gitea repository: write its owner and name, such as acme/shop,"
        " its URL, or acme/*"
    )
