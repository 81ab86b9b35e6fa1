"""Works out who makes a request. No response that depends on this may be cached or shared."""

import asyncio

from api.context import Context
from model.access.people import names_of
from model.access.viewer import Viewer
from model.store.access import people


async def viewer_of(context: Context) -> Viewer:
    """With no token, the viewer has the accounts of the credentials that the server uses.

    It does not take their name, which a provider already shows beside what Laneway writes there.
    """
    grant, identities = context.grant, context.grant.identities
    if not grant.digest:
        answers = await asyncio.gather(*(each.own_account.get() for each in context.connectors))
        identities = frozenset(text for own in answers if own for text in names_of(own))
    accounts = await context.read(people.owned_by, identities) if identities else identities
    return Viewer(grant.key, grant.name, accounts, bool(identities) or not grant.digest)
