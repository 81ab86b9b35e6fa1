"""Suggests whom an issue can be assigned or given to."""

import strawberry

from api.context import Info
from api.schema.fields import ROLE, as_type, page_size
from api.schema.outbox.edits import writable
from api.viewer import viewer_of
from model.access.roles import Role
from model.agents.accounts import accounts_of
from model.store.access import people


@strawberry.type
class Assignable:
    name: str
    identity: str = strawberry.field(description="For `assignIssue(person:)`.")
    email: str | None
    is_viewer: bool


@strawberry.type
class Assignables:
    people: list[Assignable] = strawberry.field(
        description="Accounts that Laneway has seen at the issue's provider, the viewer's first."
        " The provider may still refuse one."
    )
    agents: list[str] = strawberry.field(description="For `giveToAgent(agent:)`.")


@strawberry.type
class Query:
    @strawberry.field(metadata={ROLE: Role.MEMBER})
    async def assignable(
        self, info: Info, ref: str, search: str = "", first: int = 20
    ) -> Assignables:
        context = info.context
        _, connector = await writable(context, ref)
        provider, policy = connector.connection.provider, connector.agents_here
        viewer, most = await viewer_of(context), page_size(first, info)
        own = sorted(each for each in viewer.accounts if each.startswith(f"{provider.lower()}:"))
        wanted = search.strip().lower()
        found = [
            Assignable(name=viewer.name, identity=identity, email=None, is_viewer=True)
            for identity in own
            if any(wanted in text for text in (viewer.name.lower(), identity, "me"))
        ]
        found += [
            Assignable(name=each.name, identity=each.identity, email=each.email, is_viewer=False)
            for each in await context.read(people.known_accounts, provider, search, most)
            if each.identity.lower() not in own and not policy.agent_among(accounts_of([each]))
        ]
        agents = [agent.name for agent in policy.agents if agent.accounts]
        return Assignables(people=as_type(found[:most]), agents=agents)
