"""GraphQL over HTTP."""

from functools import partial

from aiohttp import web
from graphql import GraphQLError, OperationType

from api import caller
from api.auth.access import refusal
from api.execution import results
from api.execution.garbage import GARBAGE
from api.execution.operation import Rejected, prepare
from api.routes import explorer
from api.routes.bodies import read_at_most, require_room, send_json
from api.routes.keys import ACCESS, RUNNER
from api.routes.socket import LARGEST_MESSAGE, Socket
from model.text import load_json

routes = web.RouteTableDef()


@routes.post("/graphql")
async def answer(request: web.Request) -> web.StreamResponse:
    access = request.app[ACCESS]
    grant = await access.required(request)
    # A form on another site cannot send this type.
    if request.content_type != "application/json":
        raise refusal(web.HTTPUnsupportedMediaType, "send Content-Type: application/json")
    if (body := await read_at_most(request, LARGEST_MESSAGE)) is None:
        message = "the request is larger than 1 MB; a document may be 100 kB"
        return web.json_response({"errors": [{"message": message}]}, status=413)
    # A sender can hold its body back for as long as it likes.
    if not access.holds(grant):
        raise access.denial()
    GARBAGE.expect(len(body))
    try:
        payload = load_json(body)
    except ValueError as error:
        raise refusal(web.HTTPBadRequest, f"the body is not JSON: {error}") from None
    try:
        checked = prepare(payload, grant.role)
        if checked.operation.type is OperationType.SUBSCRIPTION:
            raise Rejected(GraphQLError("subscribe over a WebSocket, with graphql-transport-ws"))
        caller.serving(request, partial(access.holds, grant))
        answering = request.app[RUNNER].answer(checked, grant)
        # A mutation runs to its end, whoever is left to hear of it.
        is_query = checked.operation.type is OperationType.QUERY
        result = await (caller.unless_gone(answering) if is_query else answering)
    except Rejected as rejected:
        return web.json_response({"data": None, "errors": results.formatted(rejected.errors)})
    # A runner's call may have waited for a minute.
    if not access.holds(grant):
        raise access.denial()
    if is_query and result:
        require_room(request, result)
    return await send_json(request, result or b"")


@routes.get("/graphql")
async def connect(request: web.Request) -> web.StreamResponse:
    if request.headers.get("Upgrade", "").lower() == "websocket":
        return await Socket(request).serve()
    return await explorer.page(request)
