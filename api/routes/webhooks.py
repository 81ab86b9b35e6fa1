"""The route that providers call."""

from contextlib import suppress
from datetime import UTC, datetime

from aiohttp import web

from api.routes.bodies import read_at_most
from api.routes.keys import ACCESS, SERVICES
from ingest.front import Front
from model.access import Exposure
from model.errors import DatabaseDown
from model.program import PROGRAM
from model.rules.exposure import came_unmarked
from model.scope import DEFAULT_CONNECTION

LARGEST_BODY = 25 * 1024 * 1024

routes = web.RouteTableDef()


@routes.post("/webhooks/{provider}{slash:/?}")
@routes.post("/webhooks/{provider}/{connection}")
async def receive(request: web.Request) -> web.Response:
    provider = request.match_info["provider"].upper()
    name = request.match_info.get("connection", DEFAULT_CONNECTION)
    for front in request.app[SERVICES].fronts:
        if (front.connection.provider, front.connection.name) == (provider, name):
            break
    else:
        raise web.HTTPNotFound(text=f"no such connection; `{PROGRAM} doctor` prints each one's URL")
    access, body = request.app[ACCESS], await read_at_most(request, LARGEST_BODY)
    if body is not None and not access.exposed and _shows_exposure(request, front, body):
        access.note_exposure(Exposure(front.connection.webhook_path, datetime.now(UTC)))
    receipt = await (front.too_large() if body is None else front.receive(request.headers, body))
    # The delivery is stored by now, so its sender must not be told that it failed.
    with suppress(DatabaseDown):
        await access.record_exposure()
    return web.Response(status=receipt.status, text=receipt.message)


def _shows_exposure(request: web.Request, front: Front, body: bytes) -> bool:
    headers = request.headers
    return came_unmarked(front.account.api_host, headers) and front.is_signed(headers, body)
