"""A body as safe HTML, with the keys in it as references."""

import re
from collections.abc import Collection, Iterator
from heapq import merge
from urllib.parse import quote

import nh3
from markdown_it import MarkdownIt
from markdown_it.token import Token

from model.coordinate import Key
from model.rules.link_grammar import LETTER_OR_DIGIT, mentions
from model.rules.references import NUMBER, ItemUrls, parse_key

LONGEST = 100_000
_CUT = "\n\n*The rest is too long to show here; open the item at its provider.*"
_TAGS = nh3.ALLOWED_TAGS - {"img", "area", "map"}
_TASK = re.compile(r"\[([ xX])\][ \t]")
_FORGE_KEY = re.compile(
    rf"(?<!{LETTER_OR_DIGIT})(?<![_./-])[A-Za-z0-9_./-]{{1,300}}+[#!]{NUMBER}"
    rf"(?!{LETTER_OR_DIGIT}|_)"
)
# The parser has made a link of every URL already.
_NO_URLS = ItemUrls()

_parser = MarkdownIt("gfm-like", {"breaks": True})


def render(body: str, prefixes: Collection[str]) -> str:
    """`prefixes` are those of the keys that count."""
    tokens = _parser.parse(body if len(body) <= LONGEST else body[:LONGEST] + _CUT)
    for index, token in enumerate(tokens):
        if token.type == "list_item_open" and tokens[index + 1].type == "paragraph_open":
            _tick(token, tokens[index + 2])
        elif token.children:
            token.children = list(_linked(token.children, prefixes))
    return nh3.clean(
        _parser.renderer.render(tokens, _parser.options, {}),
        tags=_TAGS,
        attributes={"a": {"href", "title"}, "ol": {"start"}},
        allowed_classes={"a": {"reference"}, "li": {"task"}},
        url_schemes={"http", "https", "mailto"},
    )


def _tick(item: Token, inline: Token) -> None:
    """A task's box is a character, so that a body holds no form control."""
    if inline.children and _TASK.match(inline.content):
        first = inline.children[0]
        if box := _TASK.match(first.content):
            first.content = ("☐ " if box[1] == " " else "☑ ") + first.content[box.end() :]
            item.attrSet("class", "task")


def _linked(tokens: list[Token], prefixes: Collection[str]) -> Iterator[Token]:
    in_link = False
    for token in tokens:
        in_link = token.type == "link_open" or (in_link and token.type != "link_close")
        if token.type == "image":
            # As a link, so that a page loads nothing from another site.
            label = "".join(each.content for each in token.children or ()).strip() or "image"
            yield from [_text(label)] if in_link else _link(label, href=str(token.attrs["src"]))
        elif in_link or token.type != "text":
            yield token
        else:
            yield from _with_references(token.content, prefixes)


def _with_references(text: str, prefixes: Collection[str]) -> Iterator[Token]:
    position = 0
    for start, end, key in _keys_in(text):
        if key.repo in prefixes and start >= position:
            href = f"/{'pull' if key.sigil == '!' else 'issue'}/{quote(str(key), safe='')}"
            yield _text(text[position:start])
            yield from _link(text[start:end], **{"href": href, "class": "reference"})
            position = end
    yield _text(text[position:])


def _keys_in(text: str) -> Iterator[tuple[int, int, Key]]:
    trackers = ((start, end, reference.key) for start, end, reference in mentions(text, _NO_URLS))
    forges = (
        (*match.span(), key) for match in _FORGE_KEY.finditer(text) if (key := parse_key(match[0]))
    )
    return merge(forges, trackers, key=lambda found: found[0])


def _text(content: str) -> Token:
    return Token("text", "", 0, content=content)


def _link(label: str, **attributes: str) -> list[Token]:
    return [Token("link_open", "a", 1, {**attributes}), _text(label), Token("link_close", "a", -1)]
