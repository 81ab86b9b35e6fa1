"""Who a request is from, and whether it may be served at all."""

import asyncio

import structlog
from aiohttp import web
from yarl import URL

from api.abandoned import may_be_abandoned
from api.dependencies import Dependencies
from model.access.exposure import is_forwarded, is_loopback, why_locked
from model.access.roles import Exposure, Grant, Role
from model.program import PROGRAM
from model.store.access import exposure, tokens

log = structlog.get_logger()

COOKIE = "laneway_token"
POLL_SECONDS = 1.0


def refusal(status: type[web.HTTPError], message: str, code: str | None = None) -> web.HTTPError:
    """In the shape of a GraphQL response, and of a plain one, since both kinds of client ask."""
    error = {"message": message, **({"extensions": {"code": code}} if code else {})}
    body = web.json_response({"error": message, "errors": [error]})
    return status(text=body.text, content_type="application/json")


class Access:
    """Keeps every token's digest in memory, a second old at most."""

    def __init__(self, dependencies: Dependencies) -> None:
        self._dependencies = dependencies
        self._grants: dict[str, Grant | None] = {}
        self._refreshing: asyncio.Task[None] | None = None
        self._changed = asyncio.Event()
        self._unrecorded: Exposure | None = None
        # A token exists, or has existed.
        self.locked = False
        # Strangers can send requests that look like those of this machine's own user.
        self.exposed = False

    @property
    def awaits_token(self) -> bool:
        """Whether nobody at all is served, since it is exposed and has no token."""
        return self.exposed and not self.locked

    @property
    def _is_open(self) -> bool:
        return not (self.locked or self.exposed)

    async def watch(self) -> None:
        with self._dependencies.store.listen(*tokens.BELL) as listener:
            while True:
                await listener.wait(POLL_SECONDS)
                await self.refresh()

    async def refresh(self) -> None:
        """One read for all who ask meanwhile, so that wrong tokens cannot flood the database."""
        if not self._refreshing or self._refreshing.done():
            self._refreshing = may_be_abandoned(asyncio.create_task(self._read()))
        await asyncio.shield(self._refreshing)

    async def grant(self, request: web.Request, token: str | None = None) -> Grant | None:
        scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
        token = token or (bearer if scheme.lower() == "bearer" else request.cookies.get(COOKIE))
        digest = tokens.digest_of(token) if token else None
        if digest and digest not in self._grants:
            await self.refresh()
        if self._is_open:
            return Grant(self._dependencies.store.tenant_id, Role.ADMIN)
        return self._grants.get(digest) if digest else None

    async def required(self, request: web.Request) -> Grant:
        if not (grant := await self.grant(request)):
            raise self.denial()
        return grant

    def denial(self) -> web.HTTPError:
        if self.awaits_token:
            return refusal(web.HTTPForbidden, why_locked(PROGRAM), "LOCKED")
        error = refusal(web.HTTPUnauthorized, "send a valid token: Authorization: Bearer …")
        error.headers["WWW-Authenticate"] = "Bearer"
        return error

    def note_exposure(self, seen: Exposure) -> None:
        """It holds in this process at once, and in the others after `record_exposure`."""
        self._unrecorded = seen
        self._become_exposed(seen)

    async def record_exposure(self) -> None:
        """Raises `DatabaseDown`. Every refresh then tries again."""
        if self._unrecorded:
            await exposure.record(self._dependencies.store, self._unrecorded)
            self._unrecorded = None

    def holds(self, grant: Grant) -> bool:
        return self._grants.get(grant.digest) == grant if grant.digest else self._is_open

    async def until_revoked(self, grant: Grant) -> None:
        while self.holds(grant):
            await self._changed.wait()

    def check_place(self, request: web.Request) -> None:
        """Refuses another site's page, and, with no token, all but this machine's own user."""
        if not self.locked and not _is_local(request):
            if self.exposed:
                raise self.denial()
            raise refusal(
                web.HTTPForbidden,
                "with no token, Laneway serves only requests made on its own machine to a loopback"
                f" name; to share it, run: {PROGRAM} token create NAME --role admin",
            )
        origin = request.headers.get("Origin")
        own = {request.host.lower(), _authority(self._dependencies.public_url or "")}
        if origin is not None and (not _authority(origin) or _authority(origin) not in own):
            raise refusal(
                web.HTTPForbidden,
                "the request comes from another site's page; behind a proxy, pass the Host header"
                " on, or set --public-url",
            )

    async def _read(self) -> None:
        grants = await tokens.grants(self._dependencies.database)
        if grants != self._grants:
            # Deleting the tenant that had the tokens must not open a running server.
            self._grants, self.locked = grants, self.locked or bool(grants)
            self._notify()
        await self.record_exposure()
        if self._is_open and (seen := await exposure.recorded(self._dependencies.store)):
            self._become_exposed(seen)

    def _become_exposed(self, seen: Exposure) -> None:
        if self._is_open:
            log.warning(why_locked(PROGRAM, seen))
        self.exposed = True
        self._notify()

    def _notify(self) -> None:
        changed, self._changed = self._changed, asyncio.Event()
        changed.set()


def _authority(url: str) -> str:
    return url.lower().partition("://")[2].partition("/")[0]


def _is_local(request: web.Request) -> bool:
    try:
        host = URL(f"http://{request.host}").host
    except ValueError:
        return False
    return is_loopback(host) and is_loopback(request.remote) and not is_forwarded(request.headers)
