"""The route that providers call."""

from contextlib import suppress
from datetime import UTC, datetime

from aiohttp import web

from api.routes.bodies import read_at_most
from api.routes.keys import ACCESS, SERVICES
from ingest.connector import Front
from model.access.exposure import came_unmarked
from model.access.roles import Exposure
from model.errors import DatabaseDown, Overloaded
from model.program import PROGRAM
from model.sync.read import Arrival
from model.sync.run import DeliveryResult
from model.sync.scope import DEFAULT_CONNECTION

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
    try:
        arrival = await _read(request, front)
    except Overloaded as error:
        await front.accept(Arrival("", DeliveryResult.TOO_LARGE, str(error)))
        raise
    receipt = await front.accept(arrival)
    # The delivery is stored by now, so its sender must not be told that it failed.
    with suppress(DatabaseDown):
        await request.app[ACCESS].record_exposure()
    return web.Response(status=receipt.status, text=receipt.message)


async def _read(request: web.Request, front: Front) -> Arrival:
    """The body is let go here, so that none is kept while the database is waited for."""
    access, body = request.app[ACCESS], await read_at_most(request, LARGEST_BODY)
    if body is None:
        return Arrival("", DeliveryResult.TOO_LARGE, "the body is larger than 25 MB")
    if not access.exposed and _shows_exposure(request, front, body):
        access.note_exposure(Exposure(front.connection.webhook_path, datetime.now(UTC)))
    return front.read(request.headers, body)


def _shows_exposure(request: web.Request, front: Front, body: bytes) -> bool:
    headers = request.headers
    return came_unmarked(front.account.api_host, headers) and front.is_signed(headers, body)
