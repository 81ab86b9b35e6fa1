"""This route serves MCP over Streamable HTTP, behind the same checks as `/graphql`."""

import asyncio
import importlib
from functools import partial

from aiohttp import web

from api import caller
from api.execution.garbage import GARBAGE
from api.mcp.caller_api import CallerApi
from api.routes.app_state import ACCESS, DEPENDENCIES, EXECUTOR, MCP_WAITS
from api.routes.bodies import read_at_most, send_json
from api.routes.websocket import LARGEST_MESSAGE
from model.program import PROGRAM

routes = web.RouteTableDef()

# JSON-RPC gives this code to a request that is not acceptable.
_INVALID_REQUEST = -32600
_NEEDS_TOKEN = (
    "Laneway does not use OAuth. Send the header Authorization: Bearer TOKEN, with a valid token"
    f" from: {PROGRAM} token create NAME --role member"
)
_REFUSED_TOKEN = (
    f"The token was refused: it is revoked, or not one of this server's. {_NEEDS_TOKEN}"
)
_CHALLENGE = 'Bearer error_description="Laneway does not use OAuth; send one of its tokens"'
_REFUSED_CHALLENGE = 'Bearer error="invalid_token", error_description="the token was refused"'


@routes.post("/mcp{slash:/?}")
async def serve(request: web.Request) -> web.StreamResponse:
    app, access = request.app, request.app[ACCESS]
    if not (grant := await access.authenticate(request)):
        return _denial(request)
    # A form on another site cannot send this type.
    if request.content_type != "application/json":
        return _error(415, "send Content-Type: application/json")
    if (body := await read_at_most(request, LARGEST_MESSAGE)) is None:
        return _error(413, "the request is larger than 1 MB")
    GARBAGE.add(len(body))
    # The SDK takes a while to import, and most servers never use it. A thread keeps the loop free.
    await asyncio.to_thread(importlib.import_module, "api.mcp.transport")
    from api.mcp.transport import exchange

    # A sender can hold its body back for as long as it likes.
    if not access.is_valid(grant):
        return _denial(request)
    caller.set_current(request, partial(access.is_valid, grant))
    api = CallerApi(app[DEPENDENCIES], app[EXECUTOR], app[MCP_WAITS], grant)
    status, answer = await exchange(api, request.raw_headers, body)
    if not access.is_valid(grant):
        return _denial(request)
    if status == 200:
        return await send_json(request, answer)
    return web.Response(status=status, body=answer, content_type="application/json")


@routes.post("/register")
async def refuse_registration(request: web.Request) -> web.Response:
    """A client that gets a 401 tries to register for OAuth here, and shows its user the refusal."""
    if (access := request.app[ACCESS]).is_locked:
        raise access.denial()
    why = f"The token is missing, or was refused. {_NEEDS_TOKEN}"
    refusal = {"error": "invalid_client_metadata", "error_description": why}
    return web.json_response(refusal, status=400)


def _denial(request: web.Request) -> web.Response:
    access = request.app[ACCESS]
    if access.is_locked:
        raise access.denial()
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    has_token = scheme.lower() == "bearer" and bool(token.strip())
    response = _error(401, _REFUSED_TOKEN if has_token else _NEEDS_TOKEN)
    response.headers["WWW-Authenticate"] = _REFUSED_CHALLENGE if has_token else _CHALLENGE
    return response


def _error(status: int, message: str) -> web.Response:
    """A client shows its user the message only of an error in JSON-RPC's shape."""
    error = {"code": _INVALID_REQUEST, "message": message}
    return web.json_response({"jsonrpc": "2.0", "id": None, "error": error}, status=status)
