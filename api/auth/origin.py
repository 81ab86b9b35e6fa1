"""These checks look at where a request comes from, before anyone looks at its token."""

from aiohttp import web
from yarl import URL

from api.auth.access import COOKIE, Access, bearer_of
from api.http_errors import json_error
from model.access.exposure import is_forwarded, is_loopback
from model.program import PROGRAM


def require_local_until_tokens_exist(request: web.Request, access: Access) -> None:
    if access.is_guarded or _is_local(request):
        return
    if access.exposed:
        raise access.denial()
    raise json_error(
        web.HTTPForbidden,
        "with no token, Laneway serves only requests made on its own machine to a loopback"
        f" name; to share it, run: {PROGRAM} token create NAME --role admin",
    )


def require_same_origin(request: web.Request, public_url: str | None) -> None:
    origin = request.headers.get("Origin")
    own = {request.host.lower(), _authority(public_url or "")}
    if origin is not None and (not _authority(origin) or _authority(origin) not in own):
        raise json_error(
            web.HTTPForbidden,
            "the request comes from another site's page; behind a proxy, pass the Host header"
            " on, or set --public-url",
        )


def require_deliberate_get(request: web.Request) -> None:
    """Refuse a GET that another site's page may have made a browser send, as for an image.

    Such a GET has no `Origin`. The page cannot read the response, but it can time it, and some
    queries spend a provider's budget. Over plain HTTP a browser says nothing of the site, except
    to loopback, so a cookie is not enough there.
    """
    site = request.headers.get("Sec-Fetch-Site")
    is_program = site is None and (bearer_of(request) or COOKIE not in request.cookies)
    if not is_program and site not in ("same-origin", "none"):
        raise json_error(
            web.HTTPForbidden,
            "a browser may send a query by GET only from Laneway's own pages; send it by POST",
        )


def _authority(url: str) -> str:
    return url.lower().partition("://")[2].partition("/")[0]


def _is_local(request: web.Request) -> bool:
    try:
        host = URL(f"http://{request.host}").host
    except ValueError:
        return False
    return is_loopback(host) and is_loopback(request.remote) and not is_forwarded(request.headers)
