"""The aiohttp application."""

import asyncio
from collections.abc import AsyncIterator

from aiohttp import WSCloseCode, web
from aiohttp.typedefs import Handler

from api.auth.access import Access, refusal
from api.dependencies import Dependencies
from api.execution.executor import Runner
from api.routes import bodies, explorer, graphql, health, pages, webhooks
from api.routes.buffers import Buffers
from api.routes.keys import ACCESS, DEPENDENCIES, RECEIVING, RUNNER, SENDING, SOCKETS
from ingest.supervise import supervise
from model.errors import DatabaseDown, Overloaded

_PUBLIC = (webhooks.receive, health.alive, health.ready)
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; object-src 'none';"
    " base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}


def create_app(dependencies: Dependencies, *, serve_api: bool = True) -> web.Application:
    """Without `serve_api` it has only webhooks, health checks and metrics."""
    app = web.Application(middlewares=[_guard])
    app[DEPENDENCIES] = dependencies
    app[ACCESS] = Access(dependencies)
    app[RUNNER] = Runner(dependencies)
    app[SOCKETS] = set()
    app[RECEIVING] = Buffers(bodies.MOST_RECEIVING)
    app[SENDING] = Buffers(bodies.MOST_SENDING, bodies.READING_SECONDS)
    app.add_routes([*webhooks.routes, *health.routes])
    if serve_api:
        app.add_routes([*graphql.routes, *explorer.routes, *pages.routes])
    app.on_response_prepare.append(_add_headers)
    app.on_shutdown.append(_close_sockets)
    app.cleanup_ctx.append(_watch_tokens)
    return app


@web.middleware
async def _guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        if request.match_info.handler not in _PUBLIC:
            request.app[ACCESS].check_place(request)
        return await handler(request)
    except (DatabaseDown, Overloaded) as error:
        response = _response(refusal(web.HTTPServiceUnavailable, str(error), "UNAVAILABLE"))
        response.headers["Retry-After"] = "5"
        return response
    except web.HTTPError as error:
        return _response(error)


def _response(error: web.HTTPError) -> web.Response:
    """Left to aiohttp, an error keeps its handler's frames, and the body, until a collection."""
    return web.Response(status=error.status, headers=error.headers, body=error.body)


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)


async def _close_sockets(app: web.Application) -> None:
    await asyncio.gather(
        *(each.close(code=WSCloseCode.GOING_AWAY, drain=False) for each in set(app[SOCKETS]))
    )


async def _watch_tokens(app: web.Application) -> AsyncIterator[None]:
    await app[ACCESS].refresh()
    watching = asyncio.create_task(supervise("tokens", app[ACCESS].watch))
    yield
    watching.cancel()
    await asyncio.wait([watching])
