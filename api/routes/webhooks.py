"""The route that providers call."""

from contextlib import suppress
from datetime import UTC, datetime

from aiohttp import web

from api.routes.app_state import ACCESS, DEPENDENCIES
from api.routes.bodies import read_at_most
from ingest.connector import Connector
from model.access.exposure import came_unmarked
from model.access.roles import Exposure
from model.errors import DatabaseDown, Overloaded
from model.program import PROGRAM
from model.sync.run import DeliveryResult
from model.sync.scope import DEFAULT_CONNECTION
from model.webhooks.delivery import ReceivedDelivery

LARGEST_BODY = 25 * 1024 * 1024

routes = web.RouteTableDef()


@routes.post("/webhooks/{provider}{slash:/?}")
@routes.post("/webhooks/{provider}/{connection}")
async def receive(request: web.Request) -> web.Response:
    provider = request.match_info["provider"].upper()
    name = request.match_info.get("connection", DEFAULT_CONNECTION)
    for connector in request.app[DEPENDENCIES].connectors:
        if (connector.connection.provider, connector.connection.name) == (provider, name):
            break
    else:
        raise web.HTTPNotFound(text=f"no such connection; `{PROGRAM} doctor` prints each one's URL")
    try:
        delivery = await _read(request, connector)
    except Overloaded as error:
        await connector.intake.accept(ReceivedDelivery("", DeliveryResult.TOO_LARGE, str(error)))
        raise
    receipt = await connector.intake.accept(delivery)
    # The delivery is stored by now, so its sender must not be told that it failed.
    with suppress(DatabaseDown):
        await request.app[ACCESS].record_exposure()
    return web.Response(status=receipt.status, text=receipt.message)


async def _read(request: web.Request, connector: Connector) -> ReceivedDelivery:
    """The body is let go here, so that none is kept while the database is waited for."""
    access = request.app[ACCESS]
    body = _already_received(request) or await read_at_most(request, LARGEST_BODY)
    if body is None:
        return ReceivedDelivery("", DeliveryResult.TOO_LARGE, "the body is larger than 25 MB")
    if not access.exposed and _shows_exposure(request, connector, body):
        access.note_exposure(Exposure(connector.connection.webhook_path, datetime.now(UTC)))
    return connector.intake.read(request.headers, body)


def _already_received(request: web.Request) -> bytes | None:
    """Most bodies arrive with their headers, and need no share of the memory for slow ones."""
    content = request.content
    if content.is_eof() and not content.exception() and content.total_bytes <= LARGEST_BODY:
        return content.read_nowait()
    return None


def _shows_exposure(request: web.Request, connector: Connector, body: bytes) -> bool:
    headers = request.headers
    return came_unmarked(connector.settings.api_host, headers) and connector.intake.is_signed(
        headers, body
    )
