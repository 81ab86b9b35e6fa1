"""Parses the header with which an agent signs an issue or a pull request."""

import re

from model.items.item import AgentClaim

_OPENING = re.compile(r"<!--[ \t]*compass:owner\b")
_CLOSING = "-->"
# In a whole header, the comment is followed by a byline, and a rule with blank lines around it.
_BYLINE = re.compile(r"\r?\n🧭 Written by [^\r\n]{0,500}\r?\n\r?\n---(?:\r?\n){0,2}")
_NAME = "([a-z0-9][a-z0-9-]{0,38})"
_CLAIM = re.compile(f" v1 agent={_NAME} owner={_NAME} session={_NAME} ")


def strip_owner_header(body: str) -> tuple[str, AgentClaim | None]:
    """Return the body without headers, and the claim if it had exactly one that is well formed."""
    kept, headers, position = [], [], 0
    while opening := _OPENING.search(body, position):
        end = body.find(_CLOSING, opening.end())
        if end < 0:
            break
        kept.append(body[position : opening.start()])
        headers.append(body[opening.end() : end])
        position = end + len(_CLOSING)
        if byline := _BYLINE.match(body, position):
            position = byline.end()
    claim = _CLAIM.fullmatch(headers[0]) if len(headers) == 1 else None
    return "".join([*kept, body[position:]]), AgentClaim(*claim.groups()) if claim else None
