"""Keeps a comment from notifying a team, or from commanding a bot that reads `/close` and such."""

import re
from collections.abc import Iterable, Iterator
from itertools import count
from secrets import token_hex

from markdown_it import MarkdownIt
from markdown_it.token import Token

ZERO_WIDTH_SPACE = "\u200b"
# GitHub looks for mentions after it has undone escapes and entities. Each match ends where the
# space goes.
_ACTIVE = re.compile(
    r"(?:@|&commat;|&#0*64;|&#x0*40;)(?=[\w\\-]*[/&])|^[ ]{0,3}(?=/[a-z][\w-]*(?:\s|$))",
    re.IGNORECASE | re.MULTILINE,
)
_CODE = ("code_inline", "code_block", "fence")
_MARKDOWN = MarkdownIt("commonmark").enable("table")


def defused(markdown: str) -> str:
    """Break each with an invisible space, but leave code alone: `@types/node` pings nobody."""
    tag, places = token_hex(8), count()
    tagged = _ACTIVE.sub(lambda match: f"{match[0]}{tag}x{next(places)}x", markdown)
    place = re.compile(rf"{tag}x\d+x")
    as_written = set(place.findall(" ".join(_code_and_addresses(_MARKDOWN.parse(tagged)))))
    return place.sub(lambda match: "" if match[0] in as_written else ZERO_WIDTH_SPACE, tagged)


def _code_and_addresses(tokens: Iterable[Token]) -> Iterator[str]:
    for token in tokens:
        if token.type in _CODE:
            yield token.content
        yield from (str(token.attrs.get(name, "")) for name in ("href", "src"))
        yield from _code_and_addresses(token.children or ())
