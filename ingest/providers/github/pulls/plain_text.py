"""Keeps a pull request's title and description from closing an issue or notifying a team."""

import re

from ingest.providers.github.tickets.plain_text import ZERO_WIDTH_SPACE, defused

_LONGEST_TITLE = 256
# Trackers that follow GitHub obey more words than it does, and their own keys.
_KEYWORD = r"(?:clos|resolv|complet)(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|implement(?:s|ed|ing)?"
_BETWEEN = r"[\W_]|issues?|tickets?|\d{1,3}[.)]"
_REFERENCE = r"#\d|&#?\w+;|[\w.-]{1,100}/[\w.-]{1,100}\\?#\d|[a-z]\w{0,30}-\d|https?://"
_CLOSING = re.compile(
    rf"(?<![a-z0-9])(?=(?:{_KEYWORD})(?:{_BETWEEN}){{1,40}}(?:{_REFERENCE}))\w", re.IGNORECASE
)
_MARKER = re.compile(r"<!--[^\n]*?-->\n")


def plain_title(title: str) -> str:
    return _without_closing(defused(" ".join(title.split())))[:_LONGEST_TITLE]


def plain_body(body: str) -> str:
    marker = match[0] if (match := _MARKER.match(body)) else ""
    return marker + _without_closing(defused(body.removeprefix(marker)))


def _without_closing(text: str) -> str:
    """Break keywords in code too: a squash can make the text a commit message, which has none."""
    return _CLOSING.sub(rf"\g<0>{ZERO_WIDTH_SPACE}", text)
