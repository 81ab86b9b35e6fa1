"""What people change on the board itself."""

import strawberry

from api.context import Info
from api.schema import refs
from api.schema.fields import shown
from api.schema.items import Issue
from model.card import IssueState
from model.coordinate import Kind
from model.store import edits


@strawberry.type
class Mutation:
    @strawberry.mutation(description="Local; holds until the issue's resolved state next changes.")
    async def set_issue_state(self, info: Info, ref: str, state: IssueState) -> Issue:
        id = await refs.id_of(info.context, ref, Kind.ISSUE)
        await edits.set_issue_state(info.context.store, id, state)
        return shown(await refs.as_it_is_now(info.context, id))
