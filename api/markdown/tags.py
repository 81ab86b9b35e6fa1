"""A body's HTML tags are told apart from text that only looks like one, as `List<Input>` does."""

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
    *("label", "map", "noscript", "object", "picture", "section", "source", "svg", "tfoot"),
    "video",
}
MEDIA = {"img": "image", "video": "video", "source": "video", "audio": "audio", "iframe": "page"}
_KNOWN = KEPT | _DROPPED
_NEED_NO_END = {"br", "col", "dd", "dt", "hr", "li", "p", "td", "th", "tr", "wbr"}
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
    """Markup is a tag, a comment or a lone `<`, at `start` in its token."""

    start: int
    text: str
    # None stands for a bare word.
    attributes: dict[str, str | None]
    name: str = ""
    is_end: bool = False
    is_tag: bool = False


def markup_of(tokens: Iterable[Token]) -> list[list[Markup]]:
    """Find the markup in each of a body's HTML tokens, which must be given in order."""
    found: list[list[Markup]] = []
    # A type's name is kept by its spelling, so that `</a>` does not end the `<A>` of `Box<A>`.
    unclosed: defaultdict[str, list[Markup]] = defaultdict(list)
    for token in tokens:
        found.append([])
        for match in _MARKUP.finditer(token.content):
            found[-1].append(markup := _read(match))
            if markup.name not in _KNOWN:
                continue
            spelling = match["name"]
            is_a_type = _is_a_type_name(spelling, markup)
            markup.is_tag = not is_a_type and _stands_alone(markup, token.type == "html_block")
            if not markup.is_end:
                if markup.name in KEPT or not is_a_type:
                    unclosed[spelling if is_a_type else markup.name].append(markup)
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


def _is_a_type_name(spelling: str, markup: Markup) -> bool:
    """`List<Input>`, `Box<A>` and `<Button size={2}>` name types; `<BR>` and `<A HREF=…>` don't."""
    if spelling.isupper():
        return len(spelling) == 1 and not any(markup.attributes.values())
    return not spelling.islower()


def _stands_alone(markup: Markup, in_block: bool) -> bool:
    """Say whether this is a tag even when unpaired. A tag in a block is outside any sentence."""
    name, attributes = markup.name, markup.attributes
    if name in MEDIA:
        return bool(attributes.get("src") or attributes.get("srcset"))
    if any(value is None and key not in _NEED_NO_VALUE for key, value in attributes.items()):
        return False
    is_an_anchor = name == "a" and bool(attributes) and "href" not in attributes
    return is_an_anchor or name in _NEED_NO_END or (in_block and name in KEPT)
