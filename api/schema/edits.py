"""What people change on the board itself."""

from dataclasses import asdict
from uuid import UUID

import strawberry

from api.context import Context, Info
from api.schema import refs
from api.schema.board import StatusRule
from api.schema.fields import shown
from api.schema.items import Issue, PullRequest
from model import card
from model.card import IssueState
from model.coordinate import Kind, Provider, Reference
from model.errors import Refused
from model.store import edits
from model.store.reads import items
from model.store.tx import Row


@strawberry.input
class StatusRuleInput:
    provider: Provider | None = None
    repo: str | None = None
    status_name: str | None = None
    label: str | None = None
    state: IssueState


async def _id_of(context: Context, ref: str, kind: Kind) -> UUID:
    id: UUID = (await refs.named(context, ref)).required(kind)["id"]
    return id


async def _as_it_is_now(context: Context, id: UUID) -> Row:
    return (await context.read(items.by_id, [id]))[id]


async def _issue_reference(context: Context, ref: str) -> Reference:
    wanted = await refs.named(context, ref)
    mirrored = wanted.one()
    if not wanted.reference or wanted.reference.key.sigil == "!":
        raise Refused(f"{wanted.text} is not an issue")
    if mirrored and mirrored["kind"] != Kind.ISSUE:
        raise Refused(f"{wanted.text} is a pull request, not an issue")
    return Reference(wanted.reference.key, mirrored["host"]) if mirrored else wanted.reference


@strawberry.type
class Mutation:
    @strawberry.mutation(description="Local; holds until the issue's resolved state next changes.")
    async def set_issue_state(self, info: Info, ref: str, state: IssueState) -> Issue:
        id = await _id_of(info.context, ref, Kind.ISSUE)
        await edits.set_issue_state(info.context.store, id, state)
        return shown(await _as_it_is_now(info.context, id))

    @strawberry.mutation(description="Replaces every rule, and resolves every card again.")
    async def set_status_rules(self, info: Info, rules: list[StatusRuleInput]) -> list[StatusRule]:
        wanted = [card.StatusRule(**asdict(rule)) for rule in rules]
        return shown(await edits.set_status_rules(info.context.store, wanted))

    @strawberry.mutation(description="If the issue is not mirrored, the link waits for it.")
    async def link_pull_request(self, info: Info, pull_request: str, issue: str) -> PullRequest:
        context = info.context
        id = await _id_of(context, pull_request, Kind.PULL_REQUEST)
        await edits.link_pull_request(context.store, id, await _issue_reference(context, issue))
        return shown(await _as_it_is_now(context, id))

    @strawberry.mutation(description="Removes a link that `linkPullRequest` made.")
    async def unlink_pull_request(self, info: Info, pull_request: str, issue: str) -> PullRequest:
        context = info.context
        id = await _id_of(context, pull_request, Kind.PULL_REQUEST)
        await edits.unlink_pull_request(context.store, id, await _issue_reference(context, issue))
        return shown(await _as_it_is_now(context, id))
