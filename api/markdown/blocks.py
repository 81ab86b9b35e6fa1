"""Lines that only begin like a link's definition or a block of HTML are kept as text."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block, reference

# These are shown as text. As blocks, they would run on to their end tag or to the body's end.
_NEVER_HTML = re.compile(r"<(?:(?:script|style|textarea)\b|\?|!\[CDATA\[)", re.IGNORECASE)
_LAST_COMMENT_END = "last comment end"


def keep_text(parser: MarkdownIt) -> None:
    parser.block.ruler.at("reference", _link_definition)
    interrupts = ["paragraph", "reference", "blockquote"]
    parser.block.ruler.at("html_block", _html_block, {"alt": interrupts})


def _link_definition(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A footnote of one word has the form of a link's definition, but is text."""
    is_footnote = state.src.startswith("[^", _start_of(state, line))
    return not is_footnote and reference(state, line, end, silent)


def _html_block(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    start = _start_of(state, line)
    if _NEVER_HTML.match(state.src, start) or _opens_an_endless_comment(state, start):
        return False
    return html_block(state, line, end, silent)


def _opens_an_endless_comment(state: StateBlock, start: int) -> bool:
    if _LAST_COMMENT_END not in state.env:
        state.env[_LAST_COMMENT_END] = state.src.rfind("-->")
    return state.src.startswith("<!--", start) and state.env[_LAST_COMMENT_END] < start


def _start_of(state: StateBlock, line: int) -> int:
    return state.bMarks[line] + state.tShift[line]
