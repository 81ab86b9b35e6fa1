"""Tells an outage from a bad item: after a failed read, can any other item be read?

That the provider answers some other kind of request proves nothing about reads.
"""

import random
from collections.abc import Sequence
from enum import Enum, auto

from ingest.errors import CredentialRefused, ProviderError
from ingest.flow import Flow
from ingest.transport.http import without_retries
from model.coordinate import Handle


class Reach(Enum):
    # Some of the items that were asked for, or some of their scopes, are to blame.
    ITEMS = auto()
    SCOPE = auto()
    CONNECTION = auto()


async def reach_of(error: Exception, asked: Sequence[Handle], flow: Flow) -> Reach:
    """It costs at most three reads of one item, each sent once."""
    if isinstance(error, CredentialRefused):
        return Reach.CONNECTION
    if not isinstance(error, ProviderError):
        return Reach.ITEMS
    scopes = {handle.scope.repo for handle in asked}
    inside, outside = await flow.mirror.queue.other_items(asked)
    near = [*inside, *(random.sample(asked, 2) if len(asked) > 1 else ())][:2]
    if await _can_read_any(near, flow):
        return Reach.ITEMS
    if not await _can_read_any(outside, flow):
        return Reach.CONNECTION
    return Reach.SCOPE if near and len(scopes) == 1 else Reach.ITEMS


async def _can_read_any(handles: Sequence[Handle], flow: Flow) -> bool:
    for handle in handles:
        try:
            with without_retries():
                if not (await flow.source.read([handle])).aside:
                    return True
        except ProviderError:
            continue
        except (KeyError, TypeError, ValueError):
            # An odd reply is a reply.
            return True
    return False
