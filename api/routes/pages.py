"""These routes serve the pages, and sign a browser in and out."""

from pathlib import Path

from aiohttp import web

import web as pages
from api.auth.access import COOKIE
from api.http_errors import json_error
from api.routes.app_state import ACCESS
from api.routes.bodies import read_at_most
from model.program import PROGRAM
from model.text import load_json

FOLDER = Path(pages.__file__).parent
_VIEWS = ("", "me", "backlog", "pulls", "archive", "pipeline", "settings", "teams", "agents")
_PATHS = (*(f"/{view}" for view in _VIEWS), "/issue/{ref:.+}", "/pull/{ref:.+}")
_SIGNED_IN_SECONDS = 30 * 24 * 3600


async def page(request: web.Request) -> web.FileResponse:
    """The page holds no data; without a token it asks for one."""
    access = request.app[ACCESS]
    status = 200 if await access.authenticate(request) else access.denial().status
    return web.FileResponse(FOLDER / "index.html", status=status)


async def before_sign_in(_: web.Request) -> web.Response:
    """The sign-in form names the command that makes a token, and cannot ask the API for it."""
    return web.json_response({"program": PROGRAM})


async def sign_in(request: web.Request) -> web.Response:
    try:
        token = load_json(await read_at_most(request, 1000) or b"")["token"].strip()
    except (ValueError, LookupError, TypeError, AttributeError):
        raise json_error(web.HTTPBadRequest, 'send {"token": "…"}') from None
    grant = await request.app[ACCESS].authenticate(request, token) if token else None
    if not grant or not grant.digest:
        raise json_error(web.HTTPUnauthorized, "that token is wrong, or has been revoked")
    response = web.Response(status=204)
    response.set_cookie(
        COOKIE,
        token,
        max_age=_SIGNED_IN_SECONDS,
        httponly=True,
        samesite="Lax",
        secure=request.headers.get("Origin", "").startswith("https:"),
    )
    return response


async def sign_out(_: web.Request) -> web.Response:
    response = web.Response(status=204)
    response.del_cookie(COOKIE)
    return response


routes = [
    *(web.get(path, page) for path in _PATHS),
    web.static("/static", FOLDER),
    web.get("/session", before_sign_in),
    web.post("/session", sign_in),
    web.delete("/session", sign_out),
]
