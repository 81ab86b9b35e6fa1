"""Reads and saves users' status rules, and says whether their scopes are mirrored."""

from collections.abc import Sequence
from dataclasses import asdict, replace

import strawberry

from api.context import Context, Info
from api.schema.fields import as_type, batched
from api.schema.scope_names import scope_name
from model.board import card
from model.board.card import IssueState
from model.board.status_rules import fold, version_of
from model.items.keys import Provider
from model.services.board import edits
from model.store.board import status_rules
from model.store.scopes import statuses


async def _scope_is_mirrored(context: Context, rules: Sequence[card.StatusRule]) -> list[bool]:
    mirrored = {
        (provider, fold(scope["repo"]))
        for scope in await context.read(statuses.mirrored)
        for provider in (scope["provider"], None)
    }
    return [not rule.repo or (rule.provider, fold(rule.repo)) in mirrored for rule in rules]


@strawberry.type
class StatusRule:
    provider: Provider | None
    repo: str | None
    status_name: str | None
    label: str | None
    state: IssueState
    scope_is_mirrored: bool = batched(
        _scope_is_mirrored, "False if `repo` is a wildcard, or names no scope that is mirrored."
    )


@strawberry.input
class StatusRuleInput:
    provider: Provider | None = None
    repo: str | None = strawberry.field(default=None, description="One scope's name, or its URL.")
    status_name: str | None = None
    label: str | None = None
    state: IssueState


@strawberry.type
class Query:
    @strawberry.field
    async def status_rules(self, info: Info) -> list[StatusRule]:
        return as_type(await info.context.read(status_rules.load))

    @strawberry.field(description="Give it to `setStatusRules`, to overwrite nobody's change.")
    async def status_rules_version(self, info: Info) -> str:
        return version_of(await info.context.read(status_rules.load))


@strawberry.type
class Mutation:
    @strawberry.mutation(
        description="Replaces every rule, and resolves every card again. Given a `version`, it is"
        " refused unless that is still the `statusRulesVersion`."
    )
    async def set_status_rules(
        self, info: Info, rules: list[StatusRuleInput], version: str | None = None
    ) -> list[StatusRule]:
        wanted = [
            replace(
                card.StatusRule(**asdict(rule)),
                repo=scope_name(info.context, rule.repo, rule.provider, number),
            )
            for number, rule in enumerate(rules, start=1)
        ]
        return as_type(await edits.set_status_rules(info.context.store, wanted, version))
