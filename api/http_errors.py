"""An HTTP error has both GraphQL's shape and a plain one, since both kinds of client ask."""

from collections.abc import Callable

from aiohttp import web


def json_error(
    status: Callable[..., web.HTTPError], message: str, code: str | None = None
) -> web.HTTPError:
    error = {"message": message, **({"extensions": {"code": code}} if code else {})}
    body = web.json_response({"error": message, "errors": [error]})
    return status(text=body.text, content_type="application/json")
