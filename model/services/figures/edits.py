"""Applies people's edits to the theme rules."""

from collections.abc import Sequence

from model.board.status_rules import version_of
from model.errors import Refused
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
        if version is not None and version != version_of(await theme_rules.load(change.tx)):
            raise Refused(
                "the theme rules have changed since that version, so nothing was saved;"
                " read them again"
            )
        await theme_rules.replace(change, tidy)
    return tidy
