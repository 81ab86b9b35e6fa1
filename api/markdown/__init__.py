"""This package renders a body as safe HTML, with the item keys in it as links."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import cache, partial
from heapq import merge
from html import escape
from itertools import pairwise
from urllib.parse import quote, urlsplit

import nh3
from markdown_it import MarkdownIt
from markdown_it.token import Token

from api.markdown import blocks, budget, tags
from api.markdown.raw_html import ATTRIBUTES, RawHtml
from model.items.keys import Key
from model.items.references import NUMBER, ItemUrls, parse_key
from model.links.link_grammar import LETTER_OR_DIGIT, mentions

LONGEST = 100_000
_TRUNCATED_NOTE = (
    "<p><em>The rest is too long to show here; open the item at its provider.</em></p>\n"
)
_TASK = re.compile(r"\[([ xX])\][ \t]")
# GitLab writes a size after an image.
_IMAGE_SIZE = re.compile(r"\A\{(?: ?(?:width|height)=[^\s}]+){1,2}\}")
_FORGE_KEY = re.compile(
    rf"(?<!{LETTER_OR_DIGIT})(?<![_./-])[A-Za-z0-9_./-]{{1,300}}+[#!]{NUMBER}"
    rf"(?!{LETTER_OR_DIGIT}|_)"
)
# The parser has made a link of every URL already.
_NO_URLS = ItemUrls()


_parser = MarkdownIt("gfm-like", {"breaks": True})
_parser.use(blocks.keep_text)
_parser.use(budget.enforce)


def render(body: str, prefixes: Collection[str], resolve: Callable[[str], str]) -> str:
    """Render a body, linking the keys with these `prefixes`. `resolve` makes a link absolute."""
    text = body[:LONGEST]
    try:
        html = _to_html(text, prefixes, cache(partial(_absolute, resolve)))
    except budget.OverBudget:
        html = f"<pre>{escape(text)}</pre>\n"
    return html + _TRUNCATED_NOTE if len(body) > LONGEST else html


def _to_html(body: str, prefixes: Collection[str], resolve: Callable[[str], str]) -> str:
    tokens, most = _parser.parse(body), budget.most_html(body)
    leaves = [leaf for token in tokens for leaf in token.children or (token,)]
    budget.require(budget.link_bytes(leaves) <= most)
    raw = RawHtml([each for each in leaves if each.type in ("html_block", "html_inline")], resolve)
    for index, token in enumerate(tokens):
        if token.type == "list_item_open" and tokens[index + 1].type == "paragraph_open":
            _mark_task(token, tokens[index + 2])
        elif token.type == "html_block":
            raw.rewrite(token)
        elif token.children:
            token.children = list(_rewrite_inline(token.children, prefixes, resolve, raw))
    html = _parser.renderer.render(tokens, _parser.options, {})
    budget.require(len(html) <= most and raw.tags <= budget.MOST_RAW_TAGS)
    budget.require(html.count("<") * raw.reopened_bytes <= budget.MOST_REOPENED_BYTES)
    html = nh3.clean(
        html,
        tags=tags.KEPT,
        attributes=ATTRIBUTES,
        allowed_classes={"a": {"reference"}, "li": {"task"}},
        url_schemes={"http", "https", "mailto"},
    )
    budget.require(len(html) <= most)
    return html


def _absolute(resolve: Callable[[str], str], href: str) -> str:
    """An invalid address leads where the empty link does: to the item itself."""
    try:
        return href if urlsplit(href).scheme else resolve(href)
    except ValueError:
        return resolve("")


def _mark_task(item: Token, inline: Token) -> None:
    """A task's box is a character, so that a body holds no form control."""
    if inline.children and _TASK.match(inline.content):
        first = inline.children[0]
        if box := _TASK.match(first.content):
            first.content = ("☐ " if box[1] == " " else "☑ ") + first.content[box.end() :]
            item.attrSet("class", "task")


def _rewrite_inline(
    tokens: list[Token], prefixes: Collection[str], resolve: Callable[[str], str], raw: RawHtml
) -> Iterator[Token]:
    for before, token in pairwise(tokens):
        if before.type == "image" and token.type == "text":
            token.content = _IMAGE_SIZE.sub("", token.content)
    for token in tokens:
        if token.type in ("link_open", "link_close"):
            raw.in_link = token.type == "link_open"
        if token.type == "image":
            # As a link, so that a page loads nothing from another site.
            label = "".join(each.content for each in token.children or ()).strip() or "image"
            href = resolve(str(token.attrs["src"]))
            yield from [_text(label)] if raw.in_link else _link(label, href=href)
        elif token.type == "text" and not raw.in_link:
            yield from _link_keys(token.content, prefixes)
        else:
            if token.type == "link_open":
                token.attrs["href"] = resolve(str(token.attrs["href"]))
            elif token.type == "html_inline":
                raw.rewrite(token)
            yield token


def _link_keys(text: str, prefixes: Collection[str]) -> Iterator[Token]:
    position = 0
    for start, end, key in _keys_in(text):
        if key.repo in prefixes and start >= position:
            href = f"/{'pull' if key.sigil == '!' else 'issue'}/{quote(str(key), safe='')}"
            yield _text(text[position:start])
            yield from _link(text[start:end], **{"href": href, "class": "reference"})
            position = end
    yield _text(text[position:])


def _keys_in(text: str) -> Iterator[tuple[int, int, Key]]:
    trackers = ((start, end, found.key) for start, end, found in mentions(text, _NO_URLS))
    forges = (
        (*match.span(), key) for match in _FORGE_KEY.finditer(text) if (key := parse_key(match[0]))
    )
    return merge(forges, trackers, key=lambda found: found[0])


def _text(content: str) -> Token:
    return Token("text", "", 0, content=content)


def _link(label: str, **attributes: str) -> list[Token]:
    return [Token("link_open", "a", 1, {**attributes}), _text(label), Token("link_close", "a", -1)]
