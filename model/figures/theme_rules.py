"""Checks users' theme rules."""

from collections.abc import Sequence
from dataclasses import astuple

from model.board.status_rules import fold
from model.errors import Refused
from model.figures.themes import Theme, ThemeRule

MOST_RULES = 200
LONGEST_CONDITION = 255


def checked(rules: Sequence[ThemeRule]) -> list[ThemeRule]:
    """Return the rules trimmed, or raise `Refused` if they are not valid."""
    if len(rules) > MOST_RULES:
        raise Refused(f"there may be at most {MOST_RULES} theme rules")
    trimmed = []
    first_with: dict[tuple[str, ...], int] = {}
    for number, rule in enumerate(rules, start=1):
        conditions = [(text or "").strip() or None for text in astuple(rule)[1:]]
        if not any(conditions):
            raise Refused(
                f"rule {number} matches nothing: give it a label, a type, a project, a scope"
                " or a part of a title"
            )
        if any(len(text or "") > LONGEST_CONDITION for text in conditions):
            raise Refused(f"rule {number} has a text of over {LONGEST_CONDITION} characters")
        if rule.theme is Theme.UNCLASSIFIED:
            raise Refused(f"rule {number} targets UNCLASSIFIED, which no rule may")
        if (first := first_with.setdefault(tuple(map(fold, conditions)), number)) != number:
            raise Refused(f"rules {first} and {number} have the same match")
        trimmed.append(ThemeRule(rule.theme, *conditions))
    return trimmed
