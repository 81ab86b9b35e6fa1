"""These routes send a browser to the issuer, and start its session when it comes back.

All that an attempt needs is in a cookie, so any process can finish what another began.
"""

import html
import re
import secrets
from base64 import urlsafe_b64decode, urlsafe_b64encode
from dataclasses import astuple
from functools import cache
from string import Template

import structlog
from aiohttp import web

from api.auth.access import COOKIE
from api.auth.oidc import Attempt, Issuer, IssuerError
from api.auth.oidc_settings import CALLBACK_PATH, START_PATH, SignIn
from api.routes import pages
from api.routes.app_state import ACCESS, DEPENDENCIES
from api.routes.session import end_session
from model.errors import DatabaseDown, Refused
from model.program import PROGRAM
from model.services import sign_ins

log = structlog.get_logger()

ATTEMPT_SECONDS = 15 * 60
# A browser reads `//host` and `/\host` as another site, also once it has dropped tabs from them.
_OWN_PATH = re.compile(r"/(?!/|session)[!-\[\]-~]{0,2000}")

routes = web.RouteTableDef()


@routes.get(START_PATH, allow_head=False)
async def start(request: web.Request) -> web.Response:
    wanted = request.query.get("next", "")
    back = wanted if _OWN_PATH.fullmatch(wanted) else "/"
    try:
        issuer = Issuer(_sign_in(request).settings)
        url, attempt = await issuer.begin(_origin(request) + CALLBACK_PATH)
    except IssuerError as error:
        return _issuer_failed(error, back)
    response = _redirect(url)
    kept = urlsafe_b64encode(" ".join((*astuple(attempt), back)).encode()).decode().rstrip("=")
    _set_cookie(request, response, _attempt_cookie(request), kept, ATTEMPT_SECONDS)
    return response


@routes.get(CALLBACK_PATH, allow_head=False)
async def callback(request: web.Request) -> web.Response:
    if not (begun := _begun_here(request)):
        stale = "This sign-in has run out, or began in another browser or at another address."
        return _failure(400, "Sign in again", stale, "/")
    response = await _finish(request, *begun)
    _set_cookie(request, response, _attempt_cookie(request), "", 0)
    return response


async def _finish(request: web.Request, attempt: Attempt, back: str) -> web.Response:
    settings = _sign_in(request).settings
    if not (code := request.query.get("code")):
        error = re.sub(r"[^\w.-]", "", request.query.get("error", ""))[:60] or "no reason given"
        return _failure(403, "Not signed in", f"The issuer did not sign you in ({error}).", back)
    store = request.app[DEPENDENCIES].store_of(_sign_in(request).tenant_id)
    try:
        claims = await Issuer(settings).finish(_origin(request) + CALLBACK_PATH, code, attempt)
        await end_session(request)
        secret, lifetime = await sign_ins.sign_in(store, settings.issuer, claims)
        await request.app[ACCESS].catch_up()
    except IssuerError as error:
        return _issuer_failed(error, back)
    except Refused as refusal:
        return _failure(403, "Not admitted", str(refusal), back)
    except DatabaseDown:
        return _failure(503, "Not signed in", "Laneway cannot use its database just now.", back)
    response = _redirect(back)
    _set_cookie(request, response, COOKIE, secret, int(lifetime.total_seconds()) + 1)
    return response


def _begun_here(request: web.Request) -> tuple[Attempt, str] | None:
    """Return this browser's attempt and where it leads, if the request answers that attempt."""
    kept = request.cookies.get(_attempt_cookie(request), "")
    try:
        state, nonce, verifier, back = urlsafe_b64decode(f"{kept}==").decode("ascii").split()
    except ValueError:
        return None
    answered = request.query.get("state", "").encode(errors="replace")
    if not secrets.compare_digest(state.encode(), answered) or not _OWN_PATH.fullmatch(back):
        return None
    return Attempt(state, nonce, verifier), back


def _sign_in(request: web.Request) -> SignIn:
    """These routes exist only where sign-in is set up."""
    sign_in = request.app[DEPENDENCIES].sign_in
    assert sign_in
    return sign_in


def _origin(request: web.Request) -> str:
    """The headers need no trust: the issuer sends a browser only to an address that it knows."""
    forwarded = request.headers.get("X-Forwarded-Proto", "").partition(",")[0].strip().lower()
    scheme = "https" if forwarded == "https" else request.scheme
    return request.app[DEPENDENCIES].public_url or f"{scheme}://{request.host}"


def _is_secure(request: web.Request) -> bool:
    return _origin(request).startswith("https:")


def _attempt_cookie(request: web.Request) -> str:
    """With this prefix, a site on a sibling domain cannot plant an attempt of its own."""
    return "__Host-laneway_attempt" if _is_secure(request) else "laneway_attempt"


def _set_cookie(
    request: web.Request, response: web.Response, name: str, value: str, seconds: int
) -> None:
    secure = _is_secure(request)
    response.set_cookie(name, value, max_age=seconds, httponly=True, samesite="Lax", secure=secure)


def _redirect(url: str) -> web.Response:
    return web.Response(status=303, headers={"Location": url, "Cache-Control": "no-store"})


def _issuer_failed(error: IssuerError, back: str) -> web.Response:
    log.warning(f"a sign-in failed at the issuer: {error}; `{PROGRAM} doctor` checks the set-up")
    text = "The issuer cannot be reached, or its answer was not accepted. Laneway's log says why."
    return _failure(502, "Not signed in", text, back)


def _failure(status: int, title: str, text: str, back: str) -> web.Response:
    fields = {"title": title, "text": text, "back": back}
    page = _template().substitute({name: html.escape(value) for name, value in fields.items()})
    headers = {"Cache-Control": "no-store"}
    return web.Response(status=status, text=page, content_type="text/html", headers=headers)


@cache
def _template() -> Template:
    return Template((pages.FOLDER / "not-signed-in.html").read_text())
