"""Writes a notification for one of Slack's incoming webhooks.

Slack shows the rich text block, whose text elements it never reads as markup. It uses `text`, which
is markup, for push notifications and screen readers.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import orjson

from ingest.notifications.destination import Destination, Request
from model.notifications.message import Notification
from model.notifications.rule import DestinationType
from model.notifications.wording import Line, Paragraph, Span, paragraphs

_LONGEST_TEXT = 3000
# Some clients act on a mention even in plain text, so each gets an invisible joiner after its sign.
_MENTION = re.compile(r"(?<![^\W_])@(?=\w)|<(?=[!@#])")
_WORD_JOINER = "\u2060"
_WEB_ADDRESS = re.compile(r"https?://[^\s<>|]{1,2000}")


@dataclass(frozen=True, kw_only=True)
class Slack(Destination):
    type = DestinationType.SLACK
    is_deduplicated = False

    def request(self, notification: Notification, board_url: str | None) -> Request:
        worded = paragraphs(notification, board_url)
        body = {
            "text": _fallback(worded),
            "blocks": [{"type": "rich_text", "elements": list(_elements(worded))}],
            "mrkdwn": False,
            "unfurl_links": False,
            "unfurl_media": False,
        }
        return Request(orjson.dumps(body))


def _elements(worded: Sequence[Paragraph]) -> Iterator[dict[str, Any]]:
    for paragraph in worded:
        yield _section(paragraph.line)
        if paragraph.bullets:
            bullets = list(map(_section, paragraph.bullets))
            yield {"type": "rich_text_list", "style": "bullet", "elements": bullets}


def _section(line: Line) -> dict[str, Any]:
    """Slack refuses a whole message for one empty text."""
    return {"type": "rich_text_section", "elements": [_span(each) for each in line if each.text]}


def _span(span: Span) -> dict[str, Any]:
    is_link = span.url and _WEB_ADDRESS.fullmatch(span.url)
    element: dict[str, Any] = {"type": "link", "url": span.url} if is_link else {"type": "text"}
    style = {"style": {"bold": True}} if span.is_bold else {}
    return element | {"text": _without_mentions(span.text)} | style


def _fallback(worded: Sequence[Paragraph]) -> str:
    lines = (line for paragraph in worded for line in (paragraph.line, *paragraph.bullets))
    text = "\n".join("".join(span.text for span in line) for line in lines)
    return escape(_without_mentions(text[:_LONGEST_TEXT]), quote=False)


def _without_mentions(text: str) -> str:
    return _MENTION.sub(rf"\g<0>{_WORD_JOINER}", text)
