"""Stores users' theme rules."""

from collections.abc import Sequence
from dataclasses import asdict

from sqlmodel import delete, insert

from model.figures.themes import Theme, ThemeRule
from model.store.db.changes import Change
from model.store.db.transaction import Transaction
from model.tables.figures import ThemeRuleRow

_LOAD = "SELECT theme, label, type, project, repo, title_contains FROM theme_rule ORDER BY position"


async def load(tx: Transaction) -> list[ThemeRule]:
    return [ThemeRule(Theme(theme), *conditions) for theme, *conditions in await tx.rows(_LOAD)]


async def replace(change: Change, rules: Sequence[ThemeRule]) -> None:
    tx, change.all_dirty = change.tx, True
    await tx.perform(delete(ThemeRuleRow))
    if rules:
        rows = [{"position": position, **asdict(rule)} for position, rule in enumerate(rules)]
        await tx.perform(insert(ThemeRuleRow).values(rows))
