"""Results are encoded as JSON here. Only errors that are written for people are shown."""

from collections.abc import Iterable
from typing import Any

import orjson
import structlog
from graphql import ExecutionResult, GraphQLError, located_error

from api import context
from api.markdown.pending import PendingHtml
from model.errors import DatabaseDown, Overloaded, Refused, Unstorable

log = structlog.get_logger()

_CODES = {
    Refused: "REFUSED",
    Unstorable: "REFUSED",
    DatabaseDown: "UNAVAILABLE",
    Overloaded: "UNAVAILABLE",
}
MOST_ERRORS = 20


def encode(result: ExecutionResult) -> bytes:
    if len(response := _to_json(result)) > context.MOST_BYTES:
        return _to_json(ExecutionResult(None, [located_error(context.TooLarge.in_bytes())]))
    return response


def encode_unless_too_large(result: ExecutionResult) -> bytes | None:
    if any(isinstance(each.original_error, context.TooLarge) for each in result.errors or ()):
        return None
    return response if len(response := _to_json(result)) <= context.MOST_BYTES else None


def format_errors(errors: Iterable[GraphQLError]) -> list[dict[str, Any]]:
    return [_format_error(error) for error in list(errors)[:MOST_ERRORS]]


def outage_in(result: ExecutionResult) -> DatabaseDown | None:
    causes = (error.original_error for error in result.errors or ())
    return next((cause for cause in causes if isinstance(cause, DatabaseDown)), None)


def _to_json(result: ExecutionResult) -> bytes:
    errors = {"errors": format_errors(result.errors)} if result.errors else {}
    return orjson.dumps(
        {"data": result.data, **errors}, _encode_subclass, orjson.OPT_PASSTHROUGH_SUBCLASS
    )


def _encode_subclass(value: object) -> orjson.Fragment | str:
    if isinstance(value, PendingHtml):
        return orjson.Fragment(value.encoded)
    if isinstance(value, str):
        return str(value)
    raise TypeError(f"{type(value).__name__} is not JSON")


def _format_error(error: GraphQLError) -> dict[str, Any]:
    fields, cause = dict(error.formatted), error.original_error
    if code := next((code for kind, code in _CODES.items() if isinstance(cause, kind)), None):
        return fields | {"extensions": {"code": code}}
    if cause is None or error.path is None:
        return fields | {"message": error.message[:1000]}
    log.error("a resolver failed", path=error.path, exc_info=cause)
    return fields | {
        "message": "something went wrong in Laneway; its log says what",
        "extensions": {"code": "INTERNAL"},
    }
