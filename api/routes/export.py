"""This route serves a figure, or all the items of a list, as a CSV file."""

import tempfile
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import partial

from aiohttp import web

from api import caller
from api.context import Context
from api.execution import responses
from api.execution.operation import Rejected
from api.export.answers import EXPORTS, export
from api.export.sheet import Sheet
from api.http_errors import json_error
from api.routes.app_state import ACCESS, DEPENDENCIES, EXECUTOR, EXPORTING
from model.errors import Refused

routes = web.RouteTableDef()


@routes.get("/export/{field}.csv", allow_head=False)
async def download(request: web.Request) -> web.Response:
    app, field = request.app, request.match_info["field"]
    grant = await app[ACCESS].require_grant(request)
    if field not in EXPORTS:
        raise json_error(web.HTTPNotFound, f"there is no such export; try {', '.join(EXPORTS)}")
    caller.set_current(request, partial(app[ACCESS].is_valid, grant))
    query = {name: request.query.getall(name) for name in set(request.query)}
    context = Context(app[DEPENDENCIES], app[EXECUTOR].log_followers, grant)
    with ExitStack() as on_failure:
        # The whole file is written first, so that a slow client holds no connection to the
        # database, and a failure is an error and not a file that ends early.
        file = on_failure.enter_context(tempfile.TemporaryFile())

        async def write() -> None:
            async with app[EXPORTING]:
                await export(context, field, query, Sheet(file))

        try:
            await caller.cancel_on_leaving(write())
        except Refused as error:
            raise json_error(web.HTTPBadRequest, str(error), "REFUSED") from None
        except Rejected as rejected:
            raise _http_error(rejected) from None
        if caller.has_left():
            raise app[ACCESS].denial()
        on_failure.pop_all()
    file.seek(0)
    name = f"laneway-{field}-{datetime.now(UTC):%Y-%m-%d}.csv"
    headers = {
        "Content-Type": "text/csv; charset=utf-8",
        "Content-Disposition": f'attachment; filename="{name}"',
        "Cache-Control": "no-store",
    }
    return web.Response(body=file, headers=headers)


def _http_error(rejected: Rejected) -> web.HTTPError:
    [error, *_] = responses.format_errors(rejected.errors)
    code = error.get("extensions", {}).get("code", "REFUSED")
    statuses = {"FORBIDDEN": web.HTTPForbidden, "INTERNAL": web.HTTPInternalServerError}
    return json_error(statuses.get(code, web.HTTPBadRequest), error["message"], code)
