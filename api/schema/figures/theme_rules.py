"""Reads and saves users' theme rules."""

from dataclasses import asdict, replace

import strawberry

from api.context import Info
from api.schema.fields import as_type
from api.schema.scope_names import scope_name
from model.board.status_rules import version_of
from model.figures import themes
from model.figures.themes import Theme
from model.services.figures import edits
from model.store.figures import theme_rules


@strawberry.type(
    description="It applies if a unit's issue, or one of its pull requests, meets every condition."
)
class ThemeRule:
    theme: Theme
    label: str | None
    type: str | None
    project: str | None
    repo: str | None
    title_contains: str | None


@strawberry.input
class ThemeRuleInput:
    theme: Theme
    label: str | None = None
    type: str | None = None
    project: str | None = None
    repo: str | None = strawberry.field(default=None, description="One scope's name, or its URL.")
    title_contains: str | None = None


@strawberry.type
class Query:
    @strawberry.field(description="The first that applies wins.")
    async def theme_rules(self, info: Info) -> list[ThemeRule]:
        return as_type(await info.context.read(theme_rules.load))

    @strawberry.field(description="Give it to `setThemeRules`, to overwrite nobody's change.")
    async def theme_rules_version(self, info: Info) -> str:
        return version_of(await info.context.read(theme_rules.load))


@strawberry.type
class Mutation:
    @strawberry.mutation(
        description="Replaces every rule, and gives all work its theme again. Given a `version`,"
        " it is refused unless that is still the `themeRulesVersion`."
    )
    async def set_theme_rules(
        self, info: Info, rules: list[ThemeRuleInput], version: str | None = None
    ) -> list[ThemeRule]:
        wanted = [
            replace(
                themes.ThemeRule(**asdict(rule)),
                repo=scope_name(info.context, rule.repo, None, number),
            )
            for number, rule in enumerate(rules, start=1)
        ]
        return as_type(await edits.set_theme_rules(info.context.store, wanted, version))
