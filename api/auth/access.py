"""A token or a session gives a request its grant. A server with neither is open, until exposed."""

import asyncio

import structlog
from aiohttp import web

from api.dependencies import Dependencies
from api.futures import ignore_unawaited_error
from api.http_errors import json_error
from model.access.exposure import why_locked
from model.access.roles import Exposure, Grant, Role
from model.program import PROGRAM
from model.store.access import exposure, sessions, tokens

log = structlog.get_logger()

COOKIE = "laneway_token"
POLL_SECONDS = 1.0


def bearer_of(request: web.Request) -> str | None:
    """Return the header's token, even an empty one, which then counts in place of a cookie."""
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token if scheme.lower() == "bearer" else None


class Access:
    """Every token's and session's digest is kept in memory, and is a second old at most."""

    def __init__(self, dependencies: Dependencies) -> None:
        self._dependencies = dependencies
        self._grants: dict[str, Grant | None] = {}
        self._refreshing: asyncio.Task[None] | None = None
        self._changed = asyncio.Event()
        self._unrecorded: Exposure | None = None
        # A token exists or has existed, or sign-in has been set up.
        self.is_guarded = dependencies.sign_in is not None
        # Strangers can send requests that look like those of this machine's own user.
        self.exposed = False

    @property
    def is_locked(self) -> bool:
        """A server that is exposed and has no token serves nobody at all."""
        return self.exposed and not self.is_guarded

    @property
    def _is_open(self) -> bool:
        return not (self.is_guarded or self.exposed)

    async def watch_tokens(self) -> None:
        with self._dependencies.store.listen(*tokens.CHANGED) as listener:
            while True:
                await listener.wait(POLL_SECONDS)
                await self.refresh()

    async def refresh(self) -> None:
        """Share one read among concurrent callers, so that wrong tokens cannot flood PostgreSQL."""
        if not self._refreshing or self._refreshing.done():
            self._refreshing = ignore_unawaited_error(asyncio.create_task(self._reload()))
        await asyncio.shield(self._refreshing)

    async def catch_up(self) -> None:
        """See all that is committed by now, which a read that is under way may have missed."""
        if self._refreshing:
            await asyncio.wait([self._refreshing])
        await self.refresh()

    async def authenticate(self, request: web.Request, token: str | None = None) -> Grant | None:
        bearer = bearer_of(request)
        token = token or (request.cookies.get(COOKIE) if bearer is None else bearer)
        digest = tokens.digest_of(token) if token else None
        if digest and digest not in self._grants:
            await self.refresh()
        if self._is_open:
            return Grant(self._dependencies.store.tenant_id, Role.ADMIN)
        return self._grants.get(digest) if digest else None

    async def require_grant(self, request: web.Request) -> Grant:
        if not (grant := await self.authenticate(request)):
            raise self.denial()
        return grant

    def denial(self) -> web.HTTPError:
        if self.is_locked:
            return json_error(web.HTTPForbidden, why_locked(PROGRAM), "LOCKED")
        error = json_error(web.HTTPUnauthorized, "send a valid token: Authorization: Bearer …")
        error.headers["WWW-Authenticate"] = "Bearer"
        return error

    def note_exposure(self, seen: Exposure) -> None:
        """Mark this process as exposed at once. The others follow after `record_exposure`."""
        self._unrecorded = seen
        self._become_exposed(seen)

    async def record_exposure(self) -> None:
        """Store the noted exposure, or raise `DatabaseDown`. Every refresh then tries again."""
        if self._unrecorded:
            await exposure.record(self._dependencies.store, self._unrecorded)
            self._unrecorded = None

    def is_valid(self, grant: Grant) -> bool:
        return self._grants.get(grant.digest) == grant if grant.digest else self._is_open

    async def until_revoked(self, grant: Grant) -> None:
        while self.is_valid(grant):
            await self._changed.wait()

    async def _reload(self) -> None:
        database, sign_in = self._dependencies.database, self._dependencies.sign_in
        grants = await tokens.grants(database)
        if sign_in:
            grants |= await sessions.grants(database, sign_in.tenant_id)
        # Deleting the tenant that had the tokens must not open a running server.
        is_guarded = self.is_guarded or bool(grants) or await sessions.is_set_up(database)
        if (grants, is_guarded) != (self._grants, self.is_guarded):
            self._grants, self.is_guarded = grants, is_guarded
            self._wake_waiters()
        await self.record_exposure()
        if self._is_open and (seen := await exposure.recorded(self._dependencies.store)):
            self._become_exposed(seen)

    def _become_exposed(self, seen: Exposure) -> None:
        if self._is_open:
            log.warning(why_locked(PROGRAM, seen))
        self.exposed = True
        self._wake_waiters()

    def _wake_waiters(self) -> None:
        changed, self._changed = self._changed, asyncio.Event()
        changed.set()
