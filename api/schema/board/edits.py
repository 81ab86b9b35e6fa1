"""Lets a person move a card on the board, without changing the issue at its provider."""

import strawberry

from api.context import Info
from api.schema import refs
from api.schema.board.items import Issue
from api.schema.fields import ROLE, as_type
from model.access.roles import Role
from model.board.card import IssueState
from model.items.keys import Kind
from model.services.board import edits


@strawberry.type
class Mutation:
    @strawberry.mutation(
        description="Local; holds until the issue's resolved state next changes.",
        metadata={ROLE: Role.MEMBER},
    )
    async def set_issue_state(self, info: Info, ref: str, state: IssueState) -> Issue:
        id = await refs.id_of(info.context, ref, Kind.ISSUE)
        await edits.set_issue_state(info.context.store, id, state)
        return as_type(await refs.reread(info.context, id))
