"""Holds the parts of webhook handling that providers have in common."""

import hmac
from typing import Any

from ingest.errors import BadSignature, Malformed
from model.text import load_json, load_json_quickly

# orjson sets aside many times a body's size, so a longer one is left to the slower parser.
_SHORT_BODY = 256 * 1024


def require_equal(header: str, given: str | None, expected: str) -> None:
    """Compare a header with what it should hold, in constant time."""
    if not given:
        raise BadSignature(f"the {header} header is missing; set the secret on the webhook")
    if not hmac.compare_digest(given.encode(errors="replace"), expected.encode()):
        raise BadSignature(f"the {header} header does not match; check the webhook secret")


def hex_hmac(secret: str, body: bytes) -> str:
    return hmac.digest(secret.encode(), body, "sha256").hex()


def json_object(body: bytes) -> dict[str, Any]:
    try:
        payload = (load_json_quickly if len(body) <= _SHORT_BODY else load_json)(body)
    except ValueError as error:
        raise Malformed(f"the body is not JSON: {error}") from None
    if not isinstance(payload, dict):
        raise Malformed("the body is not a JSON object")
    return payload
