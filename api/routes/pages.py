"""These routes serve the pages."""

from pathlib import Path

from aiohttp import web

import web as pages
from api.routes.app_state import ACCESS

FOLDER = Path(pages.__file__).parent
_VIEWS = (
    *("", "me", "backlog", "pulls", "archive"),
    *("agents", "teams", "figures", "pipeline", "settings"),
)
_PATHS = (*(f"/{view}" for view in _VIEWS), "/issue/{ref:.+}", "/pull/{ref:.+}")


async def page(request: web.Request) -> web.FileResponse:
    """The page holds no data; without a token it asks for one."""
    access = request.app[ACCESS]
    status = 200 if await access.authenticate(request) else access.denial().status
    return web.FileResponse(FOLDER / "index.html", status=status)


routes = [
    *(web.get(path, page) for path in _PATHS),
    web.static("/static", FOLDER),
]
