"""Results as bytes. Only errors that are written for people are shown."""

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


def encoded(result: ExecutionResult) -> bytes:
    if len(answer := _dumped(result)) > context.MOST_BYTES:
        return _dumped(ExecutionResult(None, [located_error(context.TooLarge.in_bytes())]))
    return answer


def encoded_unless_too_large(result: ExecutionResult) -> bytes | None:
    if any(isinstance(each.original_error, context.TooLarge) for each in result.errors or ()):
        return None
    return answer if len(answer := _dumped(result)) <= context.MOST_BYTES else None


def formatted(errors: Iterable[GraphQLError]) -> list[dict[str, Any]]:
    return [_formatted(error) for error in list(errors)[:MOST_ERRORS]]


def outage_in(result: ExecutionResult) -> DatabaseDown | None:
    causes = (error.original_error for error in result.errors or ())
    return next((cause for cause in causes if isinstance(cause, DatabaseDown)), None)


def _dumped(result: ExecutionResult) -> bytes:
    errors = {"errors": formatted(result.errors)} if result.errors else {}
    return orjson.dumps({"data": result.data, **errors}, _html, orjson.OPT_PASSTHROUGH_SUBCLASS)


def _html(value: object) -> orjson.Fragment | str:
    if isinstance(value, PendingHtml):
        return orjson.Fragment(value.encoded)
    if isinstance(value, str):
        return str(value)
    raise TypeError(f"{type(value).__name__} is not JSON")


def _formatted(error: GraphQLError) -> dict[str, Any]:
    shown, cause = dict(error.formatted), error.original_error
    if code := next((code for kind, code in _CODES.items() if isinstance(cause, kind)), None):
        return shown | {"extensions": {"code": code}}
    if cause is None or error.path is None:
        return shown | {"message": error.message[:1000]}
    log.error("a resolver failed", path=error.path, exc_info=cause)
    return shown | {
        "message": "something went wrong in Laneway; its log says what",
        "extensions": {"code": "INTERNAL"},
    }
