"""Rewrites a new merge request's text so that it reads the same, but commands nothing."""

import re

from ingest.providers.gitlab.tickets.plain_text import WORD_JOINER, as_plain_line, as_plain_text

LONGEST_TITLE = 255
_DRAFT = re.compile(r"\[draft\]|\(draft\)|draft:", re.IGNORECASE)
# GitLab looks for these in the raw text, code included. A reference is a number, a URL or a key.
_CLOSING = re.compile(
    r"\b(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?)"
    r"(?=:? +(?:issues? +)?(?:[\w./-]*#\d|https?://|\w+-\d|\[(?:issue|work_item):))",
    re.IGNORECASE | re.ASCII,
)


def plain_title(text: str) -> str:
    title = _without_closing(as_plain_line(text))
    if _DRAFT.match(title):
        title = WORD_JOINER + title
    return title if len(title) <= LONGEST_TITLE else f"{title[: LONGEST_TITLE - 1]}…"


def plain_description(text: str) -> str:
    return _without_closing(as_plain_text(text))


def _without_closing(text: str) -> str:
    return _CLOSING.sub(lambda keyword: keyword[0] + WORD_JOINER, text)
