"""These routes sign a browser in with a token, and sign it out."""

from contextlib import suppress

from aiohttp import web
from yarl import URL

from api.auth.access import COOKIE
from api.auth.oidc_settings import START_PATH
from api.http_errors import json_error
from api.routes.app_state import ACCESS, DEPENDENCIES
from api.routes.bodies import read_at_most
from model.errors import DatabaseDown
from model.program import PROGRAM
from model.services import sign_ins
from model.text import load_json

_SIGNED_IN_SECONDS = 30 * 24 * 3600

routes = web.RouteTableDef()


@routes.get("/session")
async def before_sign_in(request: web.Request) -> web.Response:
    """The sign-in form says how to get in, and cannot ask the API for that."""
    dependencies = request.app[DEPENDENCIES]
    if not dependencies.sign_in:
        return web.json_response({"program": PROGRAM})
    # The issuer sends the browser back to the public address, so the attempt's cookie is set there.
    start = f"{dependencies.public_url or ''}{START_PATH}"
    oidc = {"url": start, "host": URL(dependencies.sign_in.settings.issuer).host}
    return web.json_response({"program": PROGRAM, "oidc": oidc})


@routes.post("/session")
async def sign_in(request: web.Request) -> web.Response:
    try:
        token = load_json(await read_at_most(request, 1000) or b"")["token"].strip()
    except (ValueError, LookupError, TypeError, AttributeError):
        raise json_error(web.HTTPBadRequest, 'send {"token": "…"}') from None
    grant = await request.app[ACCESS].authenticate(request, token) if token else None
    if not grant or not grant.digest:
        raise json_error(
            web.HTTPUnauthorized, "that token is wrong, or has been revoked or expired"
        )
    # This changes nothing, so a database that cannot write must not keep its readers out.
    with suppress(DatabaseDown):
        store = request.app[DEPENDENCIES].store_of(grant.tenant_id)
        await sign_ins.note_token_sign_in(store, grant)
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


@routes.delete("/session")
async def sign_out(request: web.Request) -> web.Response:
    await end_session(request)
    response = web.Response(status=204)
    response.del_cookie(COOKIE)
    return response


async def end_session(request: web.Request) -> None:
    """End the request's session, if it has one, so that a copy of its cookie is of no use."""
    access = request.app[ACCESS]
    if (grant := await access.authenticate(request)) and grant.is_session:
        await sign_ins.sign_out(request.app[DEPENDENCIES].store_of(grant.tenant_id), grant)
        await access.catch_up()
