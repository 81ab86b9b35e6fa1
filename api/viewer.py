"""Works out who makes a request. No response that depends on this may be cached or shared."""

import asyncio

from api.context import Context
from model.access.people import names_of
from model.access.viewer import Viewer
from model.store.access import people


async def viewer_of(context: Context) -> Viewer:
    """With no token, the viewer has the accounts and the name of the server's credentials."""
    grant = context.grant
    identities, name = grant.identities, grant.name
    if not grant.digest:
        answers = await asyncio.gather(*(each.own_account.get() for each in context.connectors))
        identities = frozenset(text for own in answers if own for text in names_of(own))
        # A forge may give only a login, so the longest name is likeliest to be the person's own.
        name = max((own.name for own in answers if own), key=len, default=name)
    accounts = await context.read(people.owned_by, identities) if identities else identities
    return Viewer(grant.key, name, accounts, bool(identities) or not grant.digest)
