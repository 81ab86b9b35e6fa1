"""The aiohttp application is put together here."""

import asyncio
from collections.abc import AsyncIterator

from aiohttp import WSCloseCode, web
from aiohttp.typedefs import Handler

from api.auth import origin
from api.auth.access import Access
from api.dependencies import Dependencies
from api.execution.executor import Executor
from api.http_errors import json_error
from api.mcp.waits import Waits
from api.routes import (
    bodies,
    explorer,
    export,
    graphql,
    health,
    mcp,
    pages,
    session,
    ticket_files,
    webhooks,
)
from api.routes.app_state import (
    ACCESS,
    DEPENDENCIES,
    EXECUTOR,
    EXPORTING,
    MCP_WAITS,
    RECEIVE_BUFFERS,
    SEND_BUFFERS,
    SOCKETS,
)
from api.routes.buffers import Buffers
from ingest.supervise import supervise
from model.errors import DatabaseDown, Overloaded

# An export holds a reader's connection for seconds, so further ones wait their turn.
EXPORTS_AT_ONCE = 2
_PUBLIC_HANDLERS = (webhooks.receive, health.alive, health.ready)
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; object-src 'none';"
    " base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}


def create_app(dependencies: Dependencies, *, serve_api: bool = True) -> web.Application:
    """Without `serve_api`, the application has only webhooks, health checks and metrics."""
    app = web.Application(middlewares=[_middleware])
    app[DEPENDENCIES] = dependencies
    app[ACCESS] = Access(dependencies)
    app[EXECUTOR] = Executor(dependencies)
    app[SOCKETS] = set()
    app[EXPORTING] = asyncio.Semaphore(EXPORTS_AT_ONCE)
    app[MCP_WAITS] = Waits()
    app[RECEIVE_BUFFERS] = Buffers(bodies.MOST_RECEIVING)
    app[SEND_BUFFERS] = Buffers(bodies.MOST_SENDING, bodies.READING_SECONDS)
    app.add_routes([*webhooks.routes, *health.routes])
    if serve_api:
        app.add_routes([*graphql.routes, *explorer.routes, *ticket_files.routes, *pages.routes])
        app.add_routes([*export.routes, *mcp.routes, *session.routes])
    if serve_api and dependencies.sign_in:
        # Its libraries take a while to import, and most servers never use them.
        from api.routes import oidc

        app.add_routes(oidc.routes)
    app.on_response_prepare.append(_add_headers)
    app.on_shutdown.extend([_end_waits, _close_sockets])
    app.on_cleanup.append(_stop_warming)
    app.cleanup_ctx.append(_watch_tokens)
    return app


@web.middleware
async def _middleware(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Check where the request comes from, and turn errors into responses."""
    try:
        if request.match_info.handler not in _PUBLIC_HANDLERS:
            origin.require_local_until_tokens_exist(request, request.app[ACCESS])
            origin.require_same_origin(request, request.app[DEPENDENCIES].public_url)
        return await handler(request)
    except (DatabaseDown, Overloaded) as error:
        response = _as_response(json_error(web.HTTPServiceUnavailable, str(error), "UNAVAILABLE"))
        response.headers["Retry-After"] = "5"
        return response
    except web.HTTPError as error:
        return _as_response(error)


def _as_response(error: web.HTTPError) -> web.Response:
    """Left to aiohttp, an error keeps its handler's frames, and the body, until a collection."""
    return web.Response(status=error.status, headers=error.headers, body=error.body)


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)


async def _end_waits(app: web.Application) -> None:
    app[MCP_WAITS].stop()


async def _close_sockets(app: web.Application) -> None:
    await asyncio.gather(
        *(each.close(code=WSCloseCode.GOING_AWAY, drain=False) for each in set(app[SOCKETS]))
    )


async def _stop_warming(app: web.Application) -> None:
    await app[EXECUTOR].warmer.stop()


async def _watch_tokens(app: web.Application) -> AsyncIterator[None]:
    await app[ACCESS].refresh()
    watching = asyncio.create_task(supervise("tokens", app[ACCESS].watch_tokens))
    yield
    watching.cancel()
    await asyncio.wait([watching])
