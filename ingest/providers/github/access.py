"""Picks the credential for an owner's repositories: the token, or the App's installation there."""

import asyncio
import math
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from itertools import count

import jwt

from ingest.errors import CredentialRefused
from ingest.providers.github.responses import new_parser
from ingest.providers.github.settings import GitHubSettings
from ingest.transport.credentials import Credential, Fixed, Minted, Token
from ingest.transport.graphql import GraphQL
from ingest.transport.http import Http, HttpContext
from ingest.transport.json_fields import Json, dig, moment, objects, text_at

# Without it, GitHub spells the ids of older objects in a form that it is retiring.
_NEW_IDS = {"X-Github-Next-Global-ID": "1"}
_RELIST_SECONDS = 10
_PER_PAGE = 100


@dataclass(frozen=True, eq=False)
class Api:
    graphql: GraphQL
    rest: Http


class Access:
    """An App comes before a token, which is often in the environment for other tools."""

    def __init__(self, settings: GitHubSettings, http_context: HttpContext) -> None:
        self._settings = settings
        self._http_context = http_context
        self._parser = new_parser()
        self._with_token: Api | None = None
        self._by_installation: dict[int, Api] = {}
        self._installations: dict[str, int] = {}
        self._permissions: dict[str, Json] = {}
        self._listed_at = -math.inf
        self._listing = asyncio.Lock()
        if settings.app_id and settings.app_private_key:
            app = AppKey(
                settings.app_id.get_secret_value(), settings.app_private_key.get_secret_value()
            )
            self._as_app = Http(http_context, self._parser, app)
        else:
            token = settings.token.get_secret_value().strip() if settings.token else ""
            self._with_token = self._api(Fixed({"Authorization": f"Bearer {token}"}))

    @property
    def is_app(self) -> bool:
        return self._with_token is None

    @property
    def owners(self) -> list[str]:
        """Return the owners that had installed the App when `api_for` last looked."""
        return list(self._installations)

    def permissions_at(self, owner: str) -> Json | None:
        """Return what the owner had granted the App when `api_for` last looked, if it has it."""
        return self._permissions[owner] if owner in self._installations else None

    async def api_for(self, path: str = "") -> Api:
        """Return the API that reads `path`, which is an owner or a repository.

        Where the App is not installed, its first installation stands in: that one sees public
        repositories, and follows an owner that was renamed.
        """
        if self._with_token:
            return self._with_token
        owner = path.partition("/")[0]
        async with self._listing:
            stale = time.monotonic() - self._listed_at > _RELIST_SECONDS
            if not self._installations or (owner and owner not in self._installations and stale):
                self._installations = await self._list_installations()
                self._listed_at = time.monotonic()
        if not self._installations:
            raise CredentialRefused("the GitHub App is installed nowhere; install it on the owner")
        id = self._installations.get(owner) or min(self._installations.values())
        if id not in self._by_installation:
            self._by_installation[id] = self._api(Minted(partial(self._mint, id)))
        return self._by_installation[id]

    def _api(self, credential: Credential) -> Api:
        http = Http(self._http_context, self._parser, credential)
        return Api(GraphQL(http, str(self._settings.graphql_url), _NEW_IDS), http)

    async def _list_installations(self) -> dict[str, int]:
        found: dict[str, int] = {}
        url = self._settings.rest_url / "app/installations"
        for page in count(1):
            reply = await self._as_app.send(
                "GET", url, params={"per_page": _PER_PAGE, "page": page}
            )
            if reply.status != 200:
                raise CredentialRefused(
                    f"GitHub answered HTTP {reply.status} for the App's installations; check"
                    " GITHUB_APP_ID and the API URL"
                )
            for each in objects(reply.json):
                if (owner := text_at(each, "account", "login")) and not each.get("suspended_at"):
                    found[owner.lower()] = each["id"]
                    self._permissions[owner.lower()] = each.get("permissions") or {}
            if 'rel="next"' not in reply.headers.get("Link", ""):
                break
        return found

    async def _mint(self, installation: int) -> Token:
        url = self._settings.rest_url / f"app/installations/{installation}/access_tokens"
        reply = await self._as_app.send("POST", url, repeatable=True)
        if not (token := text_at(reply.json, "token")):
            # An App that is installed again has a new installation.
            self._installations = {}
            raise CredentialRefused(
                f"GitHub gave the App no token (HTTP {reply.status}); check that it is installed"
            )
        expires = moment(dig(reply.json, "expires_at"))
        return Token(token, (expires - reply.date).total_seconds() if expires else 3600)


class AppKey:
    def __init__(self, app_id: str, private_key: str) -> None:
        self._app_id = app_id.strip()
        # An environment file often holds the key on one line.
        self._private_key = private_key.strip().replace("\\n", "\n")

    async def headers(self) -> Mapping[str, str]:
        now = int(time.time())
        # GitHub allows ten minutes. A minute is left at each end for a clock that is off.
        claims = {"iss": self._app_id, "iat": now - 60, "exp": now + 540}
        try:
            return {"Authorization": f"Bearer {jwt.encode(claims, self._private_key, 'RS256')}"}
        except (jwt.PyJWTError, ValueError, TypeError, AttributeError):
            raise CredentialRefused(
                "GITHUB_APP_PRIVATE_KEY is not an RSA private key; set it to the text of the"
                " App's .pem file"
            ) from None

    def discard(self, refused: Mapping[str, str]) -> bool:
        return False
