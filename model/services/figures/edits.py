"""Applies people's edits to the theme rules."""

from collections.abc import Sequence

from model.board.status_rules import require_version
from model.figures.theme_rules import checked
from model.figures.themes import ThemeRule
from model.services.changes import changing
from model.store.db.database import Store
from model.store.figures import theme_rules


async def set_theme_rules(
    store: Store, rules: Sequence[ThemeRule], version: str | None = None
) -> list[ThemeRule]:
    tidy = checked(rules)
    async with changing(store, "a change of theme rules") as change:
        if version is not None:
            require_version(await theme_rules.load(change.tx), version, "theme rules")
        await theme_rules.replace(change, tidy)
    return tidy
