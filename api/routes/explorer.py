"""A person who opens the API's address in a browser gets GraphiQL, and the schema."""

import html
import re
from functools import cache
from string import Template

from aiohttp import web
from strawberry.http.ides import get_graphql_ide_html

from api.routes import pages
from api.routes.app_state import ACCESS, DEPENDENCIES
from api.schema import schema

# GraphiQL is the one page with scripts from elsewhere; Strawberry pins each by its hash.
_POLICY = (
    "default-src 'self' data:; script-src 'unsafe-inline' https://unpkg.com;"
    " style-src 'unsafe-inline' https://unpkg.com; frame-ancestors 'none'"
)
_ASSET = re.compile(r"<(script|style)\b.*?</\1>|<link\b[^>]*\"stylesheet\"[^>]*>", re.DOTALL)
_INLINE_SCRIPT = re.compile(r"<script>(.*?)</script>", re.DOTALL)
# Strawberry's own script takes these for granted, and would fail where unpkg.com is blocked.
_LIBRARIES = ("React", "ReactDOM", "Cookies", "GraphiQL", "GraphiQLPluginExplorer")

routes = web.RouteTableDef()


async def page(request: web.Request) -> web.StreamResponse:
    """A browser that is signed out gets the sign-in form, which leads back here."""
    access = request.app[ACCESS]
    if not await access.authenticate(request):
        if "text/html" in request.headers.get("Accept", ""):
            return await pages.page(request)
        raise access.denial()
    origin = request.app[DEPENDENCIES].public_url or f"{request.scheme}://{request.host}"
    return web.Response(
        text=_template().substitute(origin=html.escape(origin), graphiql=_graphiql()),
        content_type="text/html",
        headers={"Content-Security-Policy": _POLICY},
    )


@routes.get("/schema.graphql")
async def schema_text(request: web.Request) -> web.Response:
    await request.app[ACCESS].require_grant(request)
    return web.Response(text=_printed_schema())


@cache
def _template() -> Template:
    return Template((pages.FOLDER / "explorer.html").read_text(encoding="utf-8"))


@cache
def _graphiql() -> str:
    """Return Strawberry's scripts and styles. They go last, so as not to delay the explanation."""
    assets = "\n".join(asset[0] for asset in _ASSET.finditer(get_graphql_ide_html("graphiql")))
    loaded = " && ".join(f"window.{name}" for name in _LIBRARIES)
    return _INLINE_SCRIPT.sub(rf"<script>if ({loaded}) {{\1}}</script>", assets)


@cache
def _printed_schema() -> str:
    return f"{schema.as_str()}\n"
