"""Tells the HTML tags in a body from text that only looks like one, such as `List<Input>`."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from html import unescape

import nh3
from markdown_it.token import Token

KEPT = nh3.ALLOWED_TAGS - {"img", "area", "map"}
# The sanitiser drops these, as the providers do. Any other name is the writer's own word.
_DROPPED = {
    *("area", "audio", "button", "font", "form", "g-emoji", "gl-emoji", "iframe", "img", "input"),
    *("label", "map", "noscript", "object", "picture", "script", "section", "source", "style"),
    *("svg", "tfoot", "video"),
}
_KNOWN = KEPT | _DROPPED
_NEED_NO_END = {"br", "col", "dd", "dt", "hr", "li", "p", "td", "th", "tr", "wbr"}
# One of these that is left open would take the rest of the body with it.
_HIDE_THEIR_CONTENT = {"noscript", "script", "style", "svg"}
_NEED_NO_VALUE = {
    *("allowfullscreen", "autoplay", "checked", "controls", "disabled", "loop", "muted", "nowrap"),
    *("open", "playsinline", "reversed"),
}

_MARKUP = re.compile(
    r"<!--(?:(?!<!--).)*?-->"
    r"""|<(?P<end>/?)(?P<name>[A-Za-z][A-Za-z0-9-]*+)(?=[\s/>])"""
    r"""(?P<rest>(?:[^<>"']|"[^"]*+"|'[^']*+')*+)>|<""",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""([^\s"'=/]++)(?:\s*+(=)\s*+(?:"([^"]*+)"|'([^']*+)'|(\S++)))?""")


@dataclass(slots=True)
class Markup:
    """A tag, a comment or a lone `<`, at `start` in its token."""

    start: int
    text: str
    # None stands for a bare word.
    attributes: dict[str, str | None]
    name: str = ""
    is_end: bool = False
    is_tag: bool = False


def markup_of(tokens: Iterable[Token]) -> list[list[Markup]]:
    """For each of a body's HTML tokens, which must be given in order."""
    found: list[list[Markup]] = []
    # A doubtful one is kept by its spelling, so that `</a>` does not end the `<A>` of `Box<A>`.
    unclosed: defaultdict[str, list[Markup]] = defaultdict(list)
    for token in tokens:
        found.append([])
        for match in _MARKUP.finditer(token.content):
            found[-1].append(markup := _read(match))
            if markup.name not in _KNOWN:
                continue
            spelling = match["name"]
            markup.is_tag = _stands_alone(markup, spelling, token.type == "html_block")
            if not markup.is_end:
                unclosed[markup.name if markup.is_tag else spelling].append(markup)
            elif openers := unclosed[spelling] or unclosed[markup.name]:
                markup.is_tag = openers.pop().is_tag = True
    return found


def _read(match: re.Match[str]) -> Markup:
    if not match["name"]:
        return Markup(match.start(), match[0], {})
    attributes = {
        each[1].lower(): unescape(each[3] or each[4] or each[5] or "") if each[2] else None
        for each in _ATTRIBUTE.finditer(match["rest"])
    }
    return Markup(match.start(), match[0], attributes, match["name"].lower(), bool(match["end"]))


def _stands_alone(markup: Markup, spelling: str, in_block: bool) -> bool:
    """Whether it is a tag even without a partner. A tag in a block is outside any sentence."""
    name, attributes = markup.name, markup.attributes
    if name in _HIDE_THEIR_CONTENT:
        return False
    if attributes.get("src") or attributes.get("href"):
        return True
    if any(value is None and key not in _NEED_NO_VALUE for key, value in attributes.items()):
        return False
    if any(value is not None for value in attributes.values()):
        return True
    is_a_type_name = not spelling.islower() and (len(spelling) == 1 or not spelling.isupper())
    return not is_a_type_name and (name in _NEED_NO_END or (in_block and name in KEPT))
