"""The HTML that people write in a body, and the text that only looks like it."""

import re
from collections import Counter
from collections.abc import Callable
from html import escape, unescape

import nh3

TAGS = nh3.ALLOWED_TAGS - {"img", "area", "map"}
# The sanitiser drops these, as the providers do. Any other name is the writer's own word.
_DROPPED = {
    *("area", "audio", "button", "font", "form", "iframe", "input", "label", "map", "noscript"),
    *("object", "picture", "script", "section", "source", "style", "svg", "tfoot"),
}
_NEED_NO_END = {
    "area",
    "br",
    "col",
    "dd",
    "dt",
    "hr",
    "input",
    "li",
    "p",
    "source",
    "td",
    "th",
    "tr",
    "wbr",
}
_MEDIA = {"img": "image", "video": "video"}
_ATTRIBUTES = {"a": ("href", "title"), "ol": ("start",)}
# An HTML parser opens these again in each later block, for as long as they are left open.
_REOPENED = {"a", "b", "code", "em", "font", "i", "s", "small", "strike", "strong", "tt", "u"}
_ELEMENT_BYTES = 50

_MARKUP = re.compile(
    r"<!--(?:(?!<!--).)*?-->"
    r"""|<(?P<end>/?)(?P<name>[A-Za-z][A-Za-z0-9-]*+)(?=[\s/>])"""
    r"""(?P<rest>(?:[^<>"']|"[^"]*+"|'[^']*+')*+)>|<""",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""([^\s"'=/]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S++)))?""")
_END_TAG = re.compile(r"</([A-Za-z][A-Za-z0-9-]*+)\s*+>")


class RawHtml:
    """It writes each tag of one body anew, in the body's order, for the sanitiser."""

    def __init__(self, body: str, resolve: Callable[[str], str]) -> None:
        self._resolve = resolve
        self._closed = {name.lower() for name in _END_TAG.findall(body)}
        self._formatting: Counter[str] = Counter()
        self._longest_link = 0
        self.in_link = False
        self.tags = 0

    @property
    def reopened_bytes(self) -> int:
        """The most that a parser could add to one block. It keeps three of each element open."""
        elements = sum(min(count, 3) for count in self._formatting.values())
        return self._longest_link + elements * _ELEMENT_BYTES

    def rewrite(self, html: str) -> str:
        return _MARKUP.sub(self._rewrite, html)

    def _rewrite(self, match: re.Match[str]) -> str:
        if not match["name"]:
            return "&lt;" if match[0] == "<" else ""
        name = match["name"].lower()
        given = {
            each[1].lower(): unescape(each[2] or each[3] or each[4] or "")
            for each in _ATTRIBUTE.finditer(match["rest"])
        }
        if name in _MEDIA and (match["end"] or given):
            return self._media(name, given)
        # `List<B>` names a type, since nothing ends that tag.
        is_whole = name in self._closed or name in _NEED_NO_END or given
        if not is_whole or not (name in TAGS or name in _DROPPED):
            return escape(match[0])
        if name == "a":
            self.in_link = not match["end"]
        return f"</{name}>" if match["end"] else self._open(name, given)

    def _media(self, name: str, given: dict[str, str]) -> str:
        """It becomes a link, so that a page loads nothing from another site."""
        if "src" not in given:
            return ""
        label = escape(given.get("alt", "").strip() or _MEDIA[name])
        return label if self.in_link else f"{self._open('a', {'href': given['src']})}{label}</a>"

    def _open(self, name: str, given: dict[str, str]) -> str:
        kept = {key: given[key] for key in _ATTRIBUTES.get(name, ()) if key in given}
        if "href" in kept:
            kept["href"] = self._resolve(kept["href"].strip())
        tag = f"<{name}" + "".join(f' {key}="{escape(text)}"' for key, text in kept.items()) + ">"
        self.tags += 1
        if name in _REOPENED:
            self._formatting[name] += 1
        if name == "a":
            self._longest_link = max(self._longest_link, len(tag))
        return tag
