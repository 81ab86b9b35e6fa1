"""A GraphQL request's parameters come in a POST's body, or in a GET's query string."""

from typing import Any

from aiohttp import web
from graphql import GraphQLError

from api.execution.operation import Rejected
from api.http_errors import json_error
from model.text import load_json, storable

_KINDS = {"query": str, "operationName": str, "variables": dict, "extensions": dict}


def from_body(body: bytes) -> Any:
    return _parsed(body, "the body")


def from_query_string(request: web.Request) -> dict[str, Any]:
    """An empty parameter counts as absent, as a form would send it."""
    payload = {}
    for name, kind in _KINDS.items():
        if len(request.query.getall(name, ())) > 1:
            raise json_error(web.HTTPBadRequest, f'"{name}" is given more than once')
        if text := storable(request.query.get(name, "")):
            payload[name] = text if kind is str else _parsed(text.encode(), f'"{name}"')
    return payload


def require_right_kinds(payload: Any) -> None:
    """Raise `Rejected` also for what `prepare` lets pass, such as `"variables": false`."""
    for name, kind in _KINDS.items() if isinstance(payload, dict) else ():
        if not isinstance(payload.get(name), kind | None):
            expected = "a string" if kind is str else "an object"
            raise Rejected(GraphQLError(f'"{name}" must be {expected}'))


def _parsed(text: bytes, what: str) -> Any:
    try:
        return load_json(text)
    except ValueError as error:
        raise json_error(web.HTTPBadRequest, f"{what} is not JSON: {error}") from None
