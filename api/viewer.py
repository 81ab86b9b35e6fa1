"""Works out who makes a request. No response that depends on this may be cached or shared."""

from api.context import Context
from model.access.viewer import Viewer
from model.store.access import people


async def viewer_of(context: Context) -> Viewer:
    grant = context.grant
    accounts: frozenset[str] = frozenset()
    if grant.identities:
        accounts = await context.read(people.owned_by, grant.identities)
    return Viewer(grant.key, grant.name, accounts, bool(grant.identities) or not grant.digest)
