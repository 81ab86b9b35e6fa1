"""Gives a work unit its theme, by the first rule that matches, and says which rule that was."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from model.board.status_rules import fold


class Theme(StrEnum):
    FEATURE = "FEATURE"
    OPERATIONS = "OPERATIONS"
    MAINTENANCE = "MAINTENANCE"
    QUALITY = "QUALITY"
    RISK = "RISK"
    UNCLASSIFIED = "UNCLASSIFIED"


class ThemeSource(StrEnum):
    """The members are in the order in which they are tried."""

    # A pull request that belongs to an issue's unit has no theme of its own.
    ISSUE = "ISSUE"
    RULE = "RULE"
    TYPE = "TYPE"
    LABEL = "LABEL"
    PARENT = "PARENT"
    # Bots label pull requests by the files that they touch, so a parent knows better.
    PULL_REQUEST_LABEL = "PULL_REQUEST_LABEL"
    TITLE = "TITLE"
    NONE = "NONE"


@dataclass(frozen=True, slots=True)
class ThemeRule:
    """An item must meet every condition that is set."""

    theme: Theme
    label: str | None = None
    type: str | None = None
    project: str | None = None
    repo: str | None = None
    title_contains: str | None = None


@dataclass(frozen=True, slots=True)
class Traits:
    """This is what the rules can see of one item."""

    title: str = ""
    labels: Sequence[str] = ()
    type: str | None = None
    project: str | None = None
    repo: str = ""


@dataclass(frozen=True, slots=True)
class ThemeChoice:
    """`match` is the type, label or title's prefix that decided, or the rule's conditions."""

    theme: Theme
    source: ThemeSource
    match: str | None = None


UNCLASSIFIED = ThemeChoice(Theme.UNCLASSIFIED, ThemeSource.NONE)

# Of several labels, the one whose theme comes first here decides: a security bug is a risk.
_WORDS = {
    Theme.RISK: ("security",),
    Theme.OPERATIONS: ("incident", "incidents", "support"),
    Theme.QUALITY: ("bug", "bugs", "test", "tests", "testing"),
    Theme.MAINTENANCE: (
        *("chore", "chores", "refactor", "refactors", "refactoring"),
        *("dependency", "dependencies", "deps"),
    ),
    Theme.FEATURE: (
        *("feature", "features", "new feature", "feature request"),
        *("enhancement", "enhancements"),
    ),
}
_PRECEDENCE = list(_WORDS)
_BY_WORD = {word: theme for theme, words in _WORDS.items() for word in words}
_BY_PREFIX = _BY_WORD | {
    "feat": Theme.FEATURE,
    "fix": Theme.QUALITY,
    **dict.fromkeys(("build", "ci", "docs", "perf", "style"), Theme.MAINTENANCE),
}
# Dependency bots write `fix(deps):`, which fixes no bug.
_BY_SCOPE = {"deps": Theme.MAINTENANCE, "deps-dev": Theme.MAINTENANCE, "security": Theme.RISK}
_LABEL_GROUPS = ("type", "kind", "category")
_LETTERS = re.compile(r"[^\W_]+")
# An emoji, a forge's mark of a draft and a ticket's key may come first: "Draft: [RIG-7] fix: ...".
_CONVENTIONAL = re.compile(
    r"\W{0,8}(?:(?:draft|wip)[:\]]\s*)?(?:\[?[a-z][a-z0-9_]{0,20}-\d{1,9}\]?:?\s+)?"
    r"(?P<prefix>(?P<type>[a-z]{2,12})(?:\((?P<scope>[^()]{0,60})\))?!?:)",
    re.IGNORECASE,
)


def choose_theme(
    rules: Sequence[ThemeRule], head: Traits, pulls: Sequence[Traits], of_parent: Theme | None
) -> ThemeChoice:
    """`head` is the unit's issue, with its `pulls`, or else its one pull request."""
    return next(filter(None, _choices(rules, head, pulls, of_parent)), UNCLASSIFIED)


def conditions_of(rule: ThemeRule) -> str:
    named = (
        ("the label", rule.label),
        ("the type", rule.type),
        ("the project", rule.project),
        ("the scope", rule.repo),
        ("titles with", rule.title_contains),
    )
    return " and ".join(f'{noun} "{text}"' for noun, text in named if text)


def evidence(source: str, match: str | None, other_key: str | None) -> str:
    """Say why, in a sentence. `other_key` names the parent or the issue that lends the theme."""
    return {
        ThemeSource.ISSUE: f"It is part of the work on {other_key}.",
        ThemeSource.RULE: f"Your rule for {match} applies.",
        ThemeSource.TYPE: f'Its type is "{match}".',
        ThemeSource.LABEL: f'It has the label "{match}".',
        ThemeSource.PARENT: f"It has the theme of its parent, {other_key}.",
        ThemeSource.PULL_REQUEST_LABEL: f'Its pull request has the label "{match}".',
        ThemeSource.TITLE: f'Its title, or its pull request\'s, begins with "{match}".',
        ThemeSource.NONE: "No rule, type, label, parent or title gives it a theme.",
    }[ThemeSource(source)]


def _choices(
    rules: Sequence[ThemeRule], head: Traits, pulls: Sequence[Traits], of_parent: Theme | None
) -> Iterator[ThemeChoice | None]:
    items = (head, *pulls)
    for rule in rules:
        if any(_meets(item, rule) for item in items):
            yield ThemeChoice(rule.theme, ThemeSource.RULE, conditions_of(rule))
    yield _by_words([head.type] if head.type else [], ThemeSource.TYPE)
    yield _by_words(head.labels, ThemeSource.LABEL)
    if of_parent and of_parent is not Theme.UNCLASSIFIED:
        yield ThemeChoice(of_parent, ThemeSource.PARENT)
    yield _by_words([x for pull in pulls for x in pull.labels], ThemeSource.PULL_REQUEST_LABEL)
    yield from (_by_title(item.title) for item in items)


def _meets(item: Traits, rule: ThemeRule) -> bool:
    return (
        (not rule.label or fold(rule.label) in map(fold, item.labels))
        and (not rule.type or fold(rule.type) == fold(item.type))
        and (not rule.project or fold(rule.project) == fold(item.project))
        and (not rule.repo or fold(rule.repo) == fold(item.repo))
        and (not rule.title_contains or fold(rule.title_contains) in fold(item.title))
    )


def _by_words(names: Sequence[str], source: ThemeSource) -> ThemeChoice | None:
    found = [ThemeChoice(theme, source, name) for name in names if (theme := _named_by(name))]
    return min(found, key=lambda each: _PRECEDENCE.index(each.theme), default=None)


@lru_cache(maxsize=4096)
def _named_by(name: str) -> Theme | None:
    """Read "Bug", "kind/bug", "type::bug" and "🐛 bug" alike, but not "not a bug"."""
    words = _LETTERS.findall(name.casefold())
    return _BY_WORD.get(" ".join(words[1:] if words and words[0] in _LABEL_GROUPS else words))


def _by_title(title: str) -> ThemeChoice | None:
    if not (match := _CONVENTIONAL.match(title)):
        return None
    if not (theme := _BY_PREFIX.get(match["type"].lower())):
        return None
    theme = _BY_SCOPE.get(fold(match["scope"]), theme)
    return ThemeChoice(theme, ThemeSource.TITLE, match["prefix"])
