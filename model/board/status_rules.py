"""Checks users' status rules, and matches them against items."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import astuple, replace
from typing import Any

from model.board.card import IssueState, Observation, StatusRule
from model.errors import Refused

MOST_RULES = 500


def fold(text: str | None) -> str:
    return (text or "").strip().casefold()


def status_of(seen: Observation) -> str:
    return fold(seen.status.name) if seen.status else ""


def checked(rules: Sequence[StatusRule]) -> list[StatusRule]:
    """Return the rules trimmed, or raise `Refused` if they are not valid."""
    if len(rules) > MOST_RULES:
        raise Refused(f"there may be at most {MOST_RULES} status rules")
    trimmed = [_trimmed(rule) for rule in rules]
    first_with: dict[tuple[str, ...], int] = {}
    for number, rule in enumerate(trimmed, start=1):
        if not rule.status_name and not rule.label:
            raise Refused(f"rule {number} matches nothing: give it a status name, a label or both")
        if rule.state is IssueState.ARCHIVED:
            raise Refused(f"rule {number} targets ARCHIVED, which no rule may")
        match = tuple(map(fold, (rule.provider, rule.repo, rule.status_name, rule.label)))
        if (first := first_with.setdefault(match, number)) != number:
            raise Refused(f"rules {first} and {number} have the same match")
    return trimmed


def version_of(rules: Sequence[Any]) -> str:
    """Digest the rules, so that any change to them, even a scope's rename, is a new version."""
    return hashlib.sha256(json.dumps(list(map(astuple, rules))).encode()).hexdigest()[:16]


def require_version(stored: Sequence[Any], version: str, noun: str) -> None:
    if version != version_of(stored):
        raise Refused(
            f"the {noun} have changed since that version, so nothing was saved; read them again"
        )


def breadth(rule: StatusRule) -> tuple[int, bool, bool]:
    """Order rules from the narrowest: one scope, then one provider's scopes, then every scope.

    Where those are alike, a status with a label is narrower than either alone.
    """
    place = 0 if rule.repo else 1 if rule.provider else 2
    return place, not (rule.status_name and rule.label), not rule.provider


def matches(rule: StatusRule, seen: Observation) -> bool:
    return (
        rule.provider in (None, seen.provider)
        and (not rule.repo or fold(rule.repo) == fold(seen.repo))
        and (not rule.status_name or fold(rule.status_name) == status_of(seen))
        and (not rule.label or fold(rule.label) in map(fold, seen.labels))
    )


def _trimmed(rule: StatusRule) -> StatusRule:
    repo, status_name, label = (
        (text or "").strip() or None for text in (rule.repo, rule.status_name, rule.label)
    )
    return replace(rule, repo=repo, status_name=status_name, label=label)
