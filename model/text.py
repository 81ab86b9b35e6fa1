"""Cleans text so that PostgreSQL can hold it."""

import json
import re
from contextlib import suppress
from typing import Any

import orjson

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_SUSPECT_ESCAPE = re.compile(r"\\u(?:0000|[dD][89a-fA-F])")


def storable(text: str) -> str:
    """Replace NUL and lone surrogates with U+FFFD; keep every other character."""
    return _UNSTORABLE.sub("\ufffd", text)


def load_json(raw: bytes) -> Any:
    """Parse JSON so that every string in it is storable. Raise `ValueError` if it is not JSON."""
    text = raw.decode(errors="replace")
    try:
        value = json.loads(text)
        return _cleaned(value) if _SUSPECT_ESCAPE.search(text) else value
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None


def load_json_quickly(raw: bytes) -> Any:
    """Do as `load_json` does, with more memory. An integer beyond 64 bits may become a float."""
    if b"\\u0000" not in raw:
        # It refuses whatever else would need cleaning.
        with suppress(orjson.JSONDecodeError):
            return orjson.loads(raw)
    return load_json(raw)


def _cleaned(value: Any) -> Any:
    match value:
        case str():
            return storable(value)
        case list():
            return [_cleaned(each) for each in value]
        case dict():
            return {storable(name): _cleaned(each) for name, each in value.items()}
    return value
