"""Declares the settings of a GitHub connection."""

import re
from typing import Any

from pydantic import HttpUrl, SecretStr, field_validator
from yarl import URL

from ingest.plugin import ConnectionSettings
from model.errors import Refused

PUBLIC_HOST = "github.com"

_OWNER = r"(?P<owner>[a-z0-9][a-z0-9_-]{0,99})"
_NAME = r"(?P<name>\*|(?!\.\.?(?:[/?#]|$))[a-z0-9._-]{1,100}?)(?:\.git)?"
_PLAIN = re.compile(rf"{_OWNER}/{_NAME}/?")
_PASTED = re.compile(
    rf"(?:[a-z+]+://)?(?:[^@/]+@)?(?:www\.)?(?P<host>[a-z0-9.-]+)(?:(?::\d+)?/|:)"
    rf"{_OWNER}/{_NAME}(?:[/?#].*)?"
)


class GitHubSettings(ConnectionSettings):
    token: SecretStr | None = None
    app_id: SecretStr | None = None
    app_private_key: SecretStr | None = None
    host: str = PUBLIC_HOST
    # None means the address where GitHub serves GraphQL for `host`.
    api_url: HttpUrl | None = None
    linkback_bots: tuple[str, ...] = ("linear[bot]", "linear-code[bot]")

    @field_validator("host")
    @classmethod
    def _bare_host(cls, host: str) -> str:
        url = URL(host if "://" in host else f"https://{host}")
        if not re.fullmatch(r"[a-z0-9.-]+", url.raw_host or ""):
            raise ValueError("write a host name, such as github.example.com")
        return str(url.host_port_subcomponent).removeprefix("www.")

    @field_validator("linkback_bots", mode="before")
    @classmethod
    def _bot_logins(cls, bots: Any) -> tuple[str, ...]:
        """End each name in [bot], as only an app's login does, so that no person can take one."""
        names = (
            str(each).strip().lower()
            for each in (bots.split(",") if isinstance(bots, str) else bots)
        )
        return tuple(f"{name.removesuffix('[bot]')}[bot]" for name in names if name)

    @property
    def item_host(self) -> str:
        return self.host.partition(":")[0]

    @property
    def missing(self) -> str | None:
        if self.token or (self.app_id and self.app_private_key):
            return None
        return "GITHUB_TOKEN, or GITHUB_APP_ID and GITHUB_APP_PRIVATE_KEY"

    @property
    def enterprise_server(self) -> bool:
        return self.host != PUBLIC_HOST and not self.host.endswith(".ghe.com")

    @property
    def graphql_url(self) -> URL:
        if self.api_url:
            return URL(str(self.api_url).rstrip("/"))
        place = f"{self.host}/api" if self.enterprise_server else f"api.{self.host}"
        return URL(f"https://{place}/graphql")

    @property
    def rest_url(self) -> URL:
        base = self.graphql_url.parent
        return base / "v3" if base.name == "api" else base


def parse_repository(entry: str, settings: GitHubSettings) -> str:
    text = entry.strip().lower()[:2000]
    # A pasted URL may hold a token.
    shown = re.sub(r"(?<=//)[^/]*@", "", entry.strip()[:2000])
    if not (match := _PLAIN.fullmatch(text) or _PASTED.fullmatch(text)):
        raise Refused(
            f"{shown!r} is not a GitHub repository: write its owner and name, such as acme/web,"
            " its URL, or acme/*"
        )
    if match.groupdict().get("host", settings.item_host) != settings.item_host:
        raise Refused(
            f"{shown!r} is not a repository at {settings.item_host}: write one such as acme/web,"
            " or set LANEWAY_GITHUB_HOST"
        )
    if match["owner"] == "orgs":  # These are an organisation's pages; no account has that name.
        return f"{match['name']}/*"
    return f"{match['owner']}/{match['name']}"
