"""These routes serve GraphQL over HTTP, and hand a WebSocket to its own handler."""

from functools import partial

from aiohttp import web
from graphql import GraphQLError, OperationType

from api import caller
from api.execution import responses
from api.execution.garbage import GARBAGE
from api.execution.operation import Rejected, prepare
from api.http_errors import json_error
from api.routes import explorer
from api.routes.app_state import ACCESS, EXECUTOR
from api.routes.bodies import read_at_most, require_room, send_json
from api.routes.websocket import LARGEST_MESSAGE, WebSocketHandler
from model.text import load_json

routes = web.RouteTableDef()


@routes.post("/graphql")
async def execute(request: web.Request) -> web.StreamResponse:
    access = request.app[ACCESS]
    grant = await access.require_grant(request)
    # A form on another site cannot send this type.
    if request.content_type != "application/json":
        raise json_error(web.HTTPUnsupportedMediaType, "send Content-Type: application/json")
    if (body := await read_at_most(request, LARGEST_MESSAGE)) is None:
        message = "the request is larger than 1 MB; a document may be 100 kB"
        return web.json_response({"errors": [{"message": message}]}, status=413)
    # A sender can hold its body back for as long as it likes.
    if not access.is_valid(grant):
        raise access.denial()
    GARBAGE.add(len(body))
    try:
        payload = load_json(body)
    except ValueError as error:
        raise json_error(web.HTTPBadRequest, f"the body is not JSON: {error}") from None
    try:
        checked = prepare(payload, grant.role)
        if checked.operation.type is OperationType.SUBSCRIPTION:
            raise Rejected(GraphQLError("subscribe over a WebSocket, with graphql-transport-ws"))
        caller.set_current(request, partial(access.is_valid, grant))
        executing = request.app[EXECUTOR].execute(checked, grant)
        # A mutation runs to its end, whoever is left to hear of it.
        is_query = checked.operation.type is OperationType.QUERY
        response = await (caller.cancel_on_leaving(executing) if is_query else executing)
    except Rejected as rejected:
        return web.json_response({"data": None, "errors": responses.format_errors(rejected.errors)})
    # An agent runner's call may have waited for a minute.
    if not access.is_valid(grant):
        raise access.denial()
    if is_query and response:
        require_room(request, response)
    return await send_json(request, response or b"")


@routes.get("/graphql")
async def connect(request: web.Request) -> web.StreamResponse:
    if request.headers.get("Upgrade", "").lower() == "websocket":
        return await WebSocketHandler(request).serve()
    return await explorer.page(request)
