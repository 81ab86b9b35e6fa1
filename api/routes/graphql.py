"""These routes serve GraphQL over HTTP, and hand a WebSocket to its own handler.

The standard is at https://graphql.github.io/graphql-over-http/draft/.
"""

from functools import partial
from typing import Any

from aiohttp import web
from graphql import GraphQLError, OperationType

from api import caller
from api.auth.origin import require_deliberate_get
from api.execution import operation, responses
from api.execution.garbage import GARBAGE
from api.execution.operation import Forbidden, Rejected
from api.http_errors import json_error
from api.routes import explorer
from api.routes import graphql_parameters as parameters
from api.routes.app_state import ACCESS, EXECUTOR
from api.routes.bodies import read_at_most, require_room, send_json
from api.routes.media_types import GRAPHQL_RESPONSE, HTML, JSON, preferred
from api.routes.websocket import LARGEST_MESSAGE, WebSocketHandler
from model.access.roles import Grant, Role

# A browser would otherwise keep a GET's answer on disk, where it outlives the sign-out.
_HEADERS = {"Vary": "Accept", "Cache-Control": "no-store"}

routes = web.RouteTableDef()


@routes.post("/graphql")
async def execute(request: web.Request) -> web.StreamResponse:
    access = request.app[ACCESS]
    grant = await access.require_grant(request)
    # A form on another site cannot send this type.
    if request.content_type != JSON:
        raise json_error(web.HTTPUnsupportedMediaType, "send Content-Type: application/json")
    if (body := await read_at_most(request, LARGEST_MESSAGE)) is None:
        message = "the request is larger than 1 MB; a document may be 100 kB"
        return web.json_response({"errors": [{"message": message}]}, status=413)
    # A sender can hold its body back for as long as it likes.
    if not access.is_valid(grant):
        raise access.denial()
    GARBAGE.add(len(body))
    return await _respond(request, parameters.from_body(body), grant)


@routes.get("/graphql")
async def connect(request: web.Request) -> web.StreamResponse:
    if request.headers.get("Upgrade", "").lower() == "websocket":
        return await WebSocketHandler(request).serve()
    # Any site can send a browser to a link, with its cookie, so following one runs nothing.
    wants_page = preferred(request, JSON, GRAPHQL_RESPONSE, HTML) == HTML
    if wants_page or request.method == "HEAD" or "query" not in request.query:
        page = await explorer.page(request)
        page.headers["Vary"] = "Accept"
        return page
    require_deliberate_get(request)
    grant = await request.app[ACCESS].require_grant(request)
    return await _respond(request, parameters.from_query_string(request), grant)


async def _respond(request: web.Request, payload: Any, grant: Grant) -> web.StreamResponse:
    access, media_type = request.app[ACCESS], preferred(request, JSON, GRAPHQL_RESPONSE)
    try:
        checked = _check(request, payload, grant.role, strict=media_type == GRAPHQL_RESPONSE)
        caller.set_current(request, partial(access.is_valid, grant))
        executing = request.app[EXECUTOR].execute(checked, grant)
        # A mutation runs to its end, whoever is left to hear of it.
        is_query = checked.operation.type is OperationType.QUERY
        response = await (caller.cancel_on_leaving(executing) if is_query else executing)
    except Rejected as rejected:
        return _rejection(rejected, media_type)
    # An agent runner's call may have waited for a minute.
    if not access.is_valid(grant):
        raise access.denial()
    if is_query and response:
        require_room(request, response)
    content_type = JSON if media_type == JSON else f"{media_type}; charset=utf-8"
    return await send_json(request, response or b"", {"Content-Type": content_type, **_HEADERS})


def _check(request: web.Request, payload: Any, role: Role, *, strict: bool) -> operation.Request:
    """Raise `Rejected` unless it may run. `strict` finds every fault of the request beforehand."""
    if strict:
        parameters.require_right_kinds(payload)
    checked = operation.parse(payload)
    if checked.operation.type is OperationType.MUTATION and request.method != "POST":
        not_allowed = partial(web.HTTPMethodNotAllowed, request.method, ["POST"])
        raise json_error(not_allowed, "send a mutation by POST")
    operation.require_role(checked.operation, role)
    if checked.operation.type is OperationType.SUBSCRIPTION:
        raise Rejected(GraphQLError("subscribe over a WebSocket, with graphql-transport-ws"))
    if strict:
        operation.require_valid_variables(checked)
    return checked


def _rejection(rejected: Rejected, media_type: str) -> web.Response:
    """Under plain JSON a client cannot tell our 4xx from a proxy's, so there the status is 200."""
    errors = responses.format_errors(rejected.errors)
    if media_type == JSON:
        return web.json_response({"data": None, "errors": errors}, headers=_HEADERS)
    status = 403 if isinstance(rejected, Forbidden) else 400
    return web.json_response(
        {"errors": errors}, status=status, content_type=media_type, headers=_HEADERS
    )
