"""The work of rendering a body, and the size of its HTML, are bounded by the body's length.

A few characters of Markdown can stand for very many: a link that is defined once is copied into
each use, and a table's short row is filled up to its header's width.
"""

from collections.abc import Iterable

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

# The sanitiser's time grows with the square of how deep tags are nested.
MOST_RAW_TAGS = 5000
MOST_REOPENED_BYTES = 5_000_000
_INLINE_RULES_LEFT = "inline rules left"


class OverBudget(Exception):
    """The body is shown as plain text instead."""


def require(is_within: bool) -> None:
    if not is_within:
        raise OverBudget


def most_html(body: str) -> int:
    return 20_000 + 20 * len(body)


def link_bytes(tokens: Iterable[Token]) -> int:
    return sum(len(str(value)) for token in tokens for value in token.attrs.values())


def enforce(parser: MarkdownIt) -> None:
    """Make the parser raise `OverBudget` when a body takes too much work."""
    parser.core.ruler.before("block", "budget", _set_budget)
    parser.inline.ruler.before("text", "budget", _count_inline_rule)


class _BoundedTokens(list[Token]):
    def __init__(self, most: int) -> None:
        self._most = most

    def append(self, token: Token) -> None:
        require(len(self) < self._most)
        super().append(token)


def _set_budget(state: StateCore) -> None:
    state.tokens = _BoundedTokens(2000 + len(state.src))
    state.env[_INLINE_RULES_LEFT] = 2000 + 2 * len(state.src)


def _count_inline_rule(state: StateInline, _silent: bool) -> bool:
    state.env[_INLINE_RULES_LEFT] -= 1
    require(state.env[_INLINE_RULES_LEFT] > 0)
    return False
