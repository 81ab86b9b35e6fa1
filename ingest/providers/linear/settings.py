"""Declares the settings of a Linear connection."""

import re

from pydantic import HttpUrl, SecretStr

from ingest.plugin import ConnectionSettings
from model.errors import Refused

HOST = "linear.app"

_KEY = r"[A-Za-z0-9]{1,10}"
_ENTRY = re.compile(
    rf"(?P<key>{_KEY})|(?:https?://)?linear\.app/(?P<workspace>[^/]+)/(?:team|issue)/"
    rf"(?P<pasted>{_KEY})(?:[-/?#].*)?"
)


class LinearSettings(ConnectionSettings):
    api_key: SecretStr | None = None
    client_id: SecretStr | None = None
    client_secret: SecretStr | None = None
    api_url: HttpUrl = HttpUrl("https://api.linear.app/graphql")

    @property
    def item_host(self) -> str:
        return HOST

    @property
    def missing(self) -> str | None:
        if self.api_key or (self.client_id and self.client_secret):
            return None
        return "LINEAR_API_KEY, or LINEAR_CLIENT_ID and LINEAR_CLIENT_SECRET"


def parse_team(entry: str, _: LinearSettings) -> str:
    if not (match := _ENTRY.fullmatch(entry.strip())):
        raise Refused(
            f"{entry.strip()!r} is not a Linear team key: write up to ten letters or digits,"
            " such as RIG"
        )
    return (match["key"] or match["pasted"]).upper()


def workspace_in(entry: str) -> str | None:
    match = _ENTRY.fullmatch(entry.strip())
    return match["workspace"].lower() if match and match["workspace"] else None
