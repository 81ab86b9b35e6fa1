"""Signs a person in at an OpenID Connect issuer, by the code flow with PKCE, through Authlib."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.base_client import BaseApp, FrameworkIntegration
from authlib.integrations.base_client.async_app import AsyncOAuth2Mixin
from authlib.integrations.base_client.async_openid import AsyncOpenIDMixin
from authlib.integrations.httpx_client import AsyncOAuth2Client
from joserfc.errors import JoseError

from api.auth.oidc_settings import OidcSettings
from model.access.admission import Claims, claims_from

TIMEOUT_SECONDS = 15
_ENDPOINTS = ("authorization_endpoint", "token_endpoint", "jwks_uri")


class IssuerError(Exception):
    """The issuer failed or refused. The message holds no secret."""


@dataclass(frozen=True, slots=True)
class Attempt:
    """The browser that begins a sign-in keeps this, so that no other can finish it."""

    state: str
    nonce: str
    code_verifier: str


class _Client(AsyncOAuth2Mixin[httpx2.Response], AsyncOpenIDMixin, BaseApp[Any]):
    client_cls = AsyncOAuth2Client


class Issuer:
    """Make one for each request: it keeps the issuer's description and keys for good."""

    def __init__(self, settings: OidcSettings) -> None:
        self._settings = settings
        self._client = _Client(
            FrameworkIntegration("oidc"),
            client_id=settings.client_id,
            client_secret=settings.client_secret,
            server_metadata_url=f"{settings.issuer}/.well-known/openid-configuration",
            client_kwargs={"code_challenge_method": "S256", "timeout": TIMEOUT_SECONDS},
        )

    async def begin(self, redirect_uri: str) -> tuple[str, Attempt]:
        """Return where to send the browser."""
        async with self._asking():
            scopes = ["openid", "email", "profile"]
            # Some issuers refuse a scope that they do not know, and send groups unasked.
            supported = (await self._discover()).get("scopes_supported") or ()
            if self._settings.admission.names_groups and "groups" in supported:
                scopes.append("groups")
            made = await self._client.create_authorization_url(redirect_uri, scope=" ".join(scopes))
        return made["url"], Attempt(made["state"], made["nonce"], made["code_verifier"])

    async def finish(self, redirect_uri: str, code: str, attempt: Attempt) -> Claims:
        client, groups = self._client, self._settings.groups_claim
        async with self._asking():
            metadata = await self._discover()
            token = await client.fetch_access_token(
                redirect_uri, code=code, code_verifier=attempt.code_verifier
            )
            audience: Any = {"aud": {"essential": True, "value": self._settings.client_id}}
            if not (signed := await client.parse_id_token(token, attempt.nonce, audience)):
                raise IssuerError("it sent no ID token")
            claims = dict(signed)
            lacks_groups = self._settings.admission.names_groups and groups not in claims
            if ("email_verified" not in claims or lacks_groups) and "userinfo_endpoint" in metadata:
                # Given the ID token's claims, Authlib checks that the answer is of that subject.
                more = await client.userinfo(token={**token, "userinfo": signed})
                claims = _completed(claims, more)
            return claims_from(claims, groups)

    async def check(self) -> None:
        """Read the issuer's description and keys, or raise `IssuerError`."""
        async with self._asking():
            await self._discover()
            if not (await self._client.fetch_jwk_set()).get("keys"):
                raise IssuerError("it publishes no key to check an ID token with")

    async def _discover(self) -> Mapping[str, Any]:
        metadata = await self._client.load_server_metadata()
        if missing := [name for name in _ENDPOINTS if not metadata.get(name)]:
            raise IssuerError(f"its description has no {missing[0]}")
        methods = metadata.get("token_endpoint_auth_methods_supported") or ()
        if "client_secret_basic" not in methods and "client_secret_post" in methods:
            self._client.client_kwargs["token_endpoint_auth_method"] = "client_secret_post"
        return metadata

    @asynccontextmanager
    async def _asking(self) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                yield
        except httpx2.HTTPStatusError as error:
            status, path = error.response.status_code, error.request.url.path
            raise IssuerError(f"it answered HTTP {status} at {path}") from None
        except (httpx2.HTTPError, httpx2.InvalidURL, TimeoutError) as error:
            raise IssuerError(f"it cannot be reached ({type(error).__name__})") from None
        except (AuthlibBaseError, JoseError) as error:
            secret, said = self._settings.client_secret, str(error)
            raise IssuerError((said.replace(secret, "…") if secret else said)[:300]) from None
        except (ValueError, LookupError, TypeError, AttributeError):
            raise IssuerError("its answer is not that of an OpenID Connect issuer") from None


def _completed(signed: dict[str, Any], more: Mapping[str, Any]) -> dict[str, Any]:
    """Add to an ID token's claims. An address and whether it is verified come from one source."""
    source = signed if "email_verified" in signed else more
    return {**more, **signed} | {name: source.get(name) for name in ("email", "email_verified")}
