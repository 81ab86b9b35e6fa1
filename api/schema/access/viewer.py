"""Tells a caller who Laneway takes them to be."""

import strawberry

from api.context import Info
from api.viewer import viewer_of
from model.access.roles import Role


@strawberry.type(description="Whoever makes the request.")
class Viewer:
    key: str = strawberry.field(description="It stays the same, and is nobody else's.")
    name: str
    role: Role
    accounts: list[str] = strawberry.field(description="Identities and addresses, in lower case.")
    is_person: bool = strawberry.field(description="False for a token that is nobody's.")


@strawberry.type
class Query:
    @strawberry.field
    async def viewer(self, info: Info) -> Viewer:
        found = await viewer_of(info.context)
        return Viewer(
            key=found.key,
            name=found.name,
            role=info.context.grant.role,
            accounts=sorted(found.accounts),
            is_person=found.is_person,
        )
