"""Matches the parts of CommonMark and HTML in which text can hide. No pattern backtracks."""

import re
from collections.abc import Sequence

MARK = re.compile(r"\n|\\[!-/:-@\[-`{-~]|`+|&#?\w{1,32};|<|!?\[|\]")
BLANK = re.compile(r"\s*+")
BLANK_LINE = re.compile(r"\n[ \t]*+\n")

_BULLET = r"(?:[-*+]|\d{1,9}[.)])[ \t]"
_PREFIX = rf"(?:[ \t>]|{_BULLET})*+"
LINE = re.compile(rf"(?P<prefix>{_PREFIX}).*")
CODE_LINE = re.compile(r"\n(?P<prefix>[ \t>]*+)(?P<code>.*)")
# Only the first word after a fence has any effect.
FENCE = re.compile(r"(?P<fence>`{3,}+(?!.*`)|~{3,}+)(?P<language>(?:[ \t]*+[\w+#.-]{1,30})?)")
# A paragraph may end before a blank line or another block, and around a heading or a row.
BLOCK_END = re.compile(
    rf"\n(?=[ \t]*+(?:\n|{_BULLET}|[>#<|]|```|~~~|[-=*_]++[-=*_ \t]*+$))"
    rf"|^{_PREFIX}[#|].*+",
    re.MULTILINE,
)


def _parenthesised(depth: int) -> str:
    nested = rf"|\({_parenthesised(depth - 1)}\)" if depth else ""
    return rf"(?:\\\S|[^\s()]{nested})*+"


_LABEL = r"(?:\\.|[^\[\]\\]){1,999}+"
_ADDRESS = rf"(?P<address><[^<>\n]*+>|{_parenthesised(32)})"
_TITLE = r"""(?:"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|\((?:\\.|[^()\\])*+\))"""
# A line's end within a quotation is followed by the quotation's marks.
_GAP = r"[ \t]*+(?:\n[ \t>]*+)?+"
TARGET = re.compile(rf"\({_GAP}{_ADDRESS}{_GAP}(?:{_TITLE}{_GAP})?\)", re.DOTALL)
REFERENCE = re.compile(rf"\[({_LABEL})\]")
DEFINED_LABEL = re.compile(rf"\[({_LABEL})\]:")
DEFINITION = re.compile(
    rf"(?P<shown>\[(?P<label>{_LABEL})\]:{_GAP}(?=\S){_ADDRESS})"
    rf"(?:{_GAP}{_TITLE})?[ \t]*+(?=\n|\Z)",
    re.DOTALL,
)
FOOTNOTE = re.compile(r"\[(?P<label>\^[^\s\[\]]++)\]:.*+(?:\n+    .*+)*+")
MARKUP_IN_NOTE = re.compile(r"<[!?a-zA-Z]|!\[|(?<=\])\((?=\S*+\s)")

_VALUE = r"""(?:"[^"]*+"|'[^']*+'|[^\s"'=<>`]++)"""
_NAME = r"[A-Za-z_:][\w.:-]*+"
ATTRIBUTE = re.compile(rf"({_NAME})(?:\s*+=\s*+({_VALUE}))?")
TAG = re.compile(
    r"<(?P<closing>/?)(?P<name>[A-Za-z][A-Za-z0-9-]*+)"
    rf"(?P<attributes>(?:\s++{_NAME}(?:\s*+=\s*+{_VALUE})?+)*+)\s*+(?P<end>/?>)"
)
COMMENT = re.compile(r"<!--|<!\[CDATA\[|<\?|<![A-Za-z]")
COMMENT_ENDS = {"<!--": "-->", "<![CDATA[": "]]>", "<?": "?>"}
_BLOCK_ELEMENTS = (
    "address|article|aside|base|basefont|blockquote|body|caption|center|col|colgroup|dd|details"
    "|dialog|dir|div|dl|dt|fieldset|figcaption|figure|footer|form|frame|frameset|h[1-6]|head|header"
    "|hr|html|iframe|legend|li|link|main|menu|menuitem|nav|noframes|ol|optgroup|option|p|param|pre"
    "|script|search|section|style|summary|table|tbody|td|textarea|tfoot|th|thead|title|tr|track|ul"
)
HTML_BLOCK = re.compile(
    rf"(?P<pre><(?:pre|textarea)(?=[\s>]))|{COMMENT.pattern}"
    rf"|</?(?:{_BLOCK_ELEMENTS})(?=[\s>/])|{TAG.pattern}[ \t]*+$",
    re.IGNORECASE | re.MULTILINE,
)
# Blank lines do not end these blocks.
PREFORMATTED_END = re.compile(r"</(?:pre|textarea)>", re.IGNORECASE)

VOID = frozenset({"br", "hr", "img", "input", "link", "meta", "source", "wbr"})
# These attributes stay, since a person can follow them.
ADDRESSES = frozenset({("a", "href"), ("img", "src")})
_LONGEST_MENTION = 60
_CARRIES_TEXT = re.compile(r"alt|title|label|placeholder|aria-|data-", re.IGNORECASE)
_NEVER_SHOWN = frozenset({"script", "style", "template", "noscript"})
# GitHub's Markdown shows these two tags as text, and people write of them without backticks.
WRITTEN_OF = frozenset({"script", "style"})
SENTENCE_GOES_ON = re.compile(r"[,.:;)?!]? ")
_HIDING_STYLE = re.compile(
    r"display\s*+:\s*+none|visibility\s*+:\s*+(?:hidden|collapse)|color\s*+:\s*+transparent"
    r"|(?:opacity|font-size)\s*+:\s*+0(?!\.0*+[1-9])",
    re.IGNORECASE,
)


def is_hidden(element: str, attributes: Sequence[tuple[str, str]]) -> bool:
    return element in _NEVER_SHOWN or any(
        name.lower() == "hidden" or (name.lower() == "style" and _HIDING_STYLE.search(value))
        for name, value in attributes
    )


def is_mention(tag: str, attributes: Sequence[tuple[str, str]]) -> bool:
    """Say whether it reads as a mention of a tag or a generic type, with no room for a message."""
    return len(tag) <= _LONGEST_MENTION and not any(
        _CARRIES_TEXT.match(name) or len(value.split()) > 1 for name, value in attributes
    )
