"""What people change on the board itself."""

from dataclasses import asdict

import strawberry

from api.context import Info
from api.schema import refs
from api.schema.board import StatusRule
from api.schema.fields import shown
from api.schema.items import Issue
from model import card
from model.card import IssueState
from model.coordinate import Kind, Provider
from model.store import edits


@strawberry.input
class StatusRuleInput:
    provider: Provider | None = None
    repo: str | None = None
    status_name: str | None = None
    label: str | None = None
    state: IssueState


@strawberry.type
class Mutation:
    @strawberry.mutation(description="Local; holds until the issue's resolved state next changes.")
    async def set_issue_state(self, info: Info, ref: str, state: IssueState) -> Issue:
        id = await refs.id_of(info.context, ref, Kind.ISSUE)
        await edits.set_issue_state(info.context.store, id, state)
        return shown(await refs.as_it_is_now(info.context, id))

    @strawberry.mutation(
        description="Replaces every rule, and resolves every card again. Given a `version`, it is"
        " refused unless that is still the `statusRulesVersion`."
    )
    async def set_status_rules(
        self, info: Info, rules: list[StatusRuleInput], version: str | None = None
    ) -> list[StatusRule]:
        wanted = [card.StatusRule(**asdict(rule)) for rule in rules]
        return shown(await edits.set_status_rules(info.context.store, wanted, version))
