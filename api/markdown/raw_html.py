"""The HTML in a body is rewritten before the sanitiser sees it."""

from collections import Counter
from collections.abc import Callable, Sequence
from html import escape

from markdown_it.token import Token

from api.markdown.tags import MEDIA, Markup, markup_of

ATTRIBUTES = {
    "a": {"href", "title"},
    "ol": {"start"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
}
# An HTML parser opens these again in each later block, for as long as they are left open.
_REOPENED = {"a", "b", "code", "em", "font", "i", "s", "small", "strike", "strong", "tt", "u"}
_ELEMENT_BYTES = 50


class RawHtml:
    """`tokens` are all the HTML tokens of one body. They are rewritten in that order."""

    def __init__(self, tokens: Sequence[Token], resolve: Callable[[str], str]) -> None:
        self._resolve = resolve
        self._markup = dict(zip(map(id, tokens), markup_of(tokens), strict=True))
        self._formatting: Counter[str] = Counter()
        self._longest_link = 0
        self.in_link = False
        self.tags = 0

    @property
    def reopened_bytes(self) -> int:
        """Return the most that a parser could add to one block. It reopens three of each tag."""
        elements = sum(min(count, 3) for count in self._formatting.values())
        return self._longest_link + elements * _ELEMENT_BYTES

    def rewrite(self, token: Token) -> None:
        parts: list[str] = []
        position = 0
        for markup in self._markup[id(token)]:
            parts += token.content[position : markup.start], self._rewritten(markup)
            position = markup.start + len(markup.text)
        token.content = "".join(parts) + token.content[position:]

    def _rewritten(self, markup: Markup) -> str:
        if not markup.is_tag:
            return "" if markup.text.startswith("<!--") else escape(markup.text)
        name, given = markup.name, {key: text or "" for key, text in markup.attributes.items()}
        if name in MEDIA:
            return self._media(name, given)
        if name == "a":
            self.in_link = "href" in given
            if not (self.in_link or markup.is_end):
                return ""
        return f"</{name}>" if markup.is_end else self._open(name, given)

    def _media(self, name: str, given: dict[str, str]) -> str:
        """Turn media into a link, so that a page loads nothing from another site."""
        if "src" not in given:
            return ""
        label = escape(given.get("alt", "").strip() or MEDIA[name])
        return label if self.in_link else f"{self._open('a', {'href': given['src']})}{label}</a>"

    def _open(self, name: str, given: dict[str, str]) -> str:
        kept = {key: text for key, text in given.items() if key in ATTRIBUTES.get(name, ())}
        if "href" in kept:
            kept["href"] = self._resolve(kept["href"].strip())
        tag = f"<{name}" + "".join(f' {key}="{escape(text)}"' for key, text in kept.items()) + ">"
        self.tags += 1
        if name in _REOPENED:
            self._formatting[name] += 1
        if name == "a":
            self._longest_link = max(self._longest_link, len(tag))
        return tag
