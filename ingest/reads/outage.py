"""Tells an outage from a bad item: after a failed read, can any other item be read?

That the provider answers some other kind of request proves nothing about reads.
"""

import random
from collections.abc import Sequence
from enum import Enum, auto

from ingest.context import ConnectionContext
from ingest.errors import CredentialRefused, ProviderError
from ingest.transport.http import without_retries
from model.items.keys import Handle


class Reach(Enum):
    # Some of the items that were asked for, or some of their scopes, are to blame.
    ITEMS = auto()
    SCOPE = auto()
    CONNECTION = auto()


class OutageProbe:
    """A probe serves one failed read, and the retries of its parts."""

    def __init__(self, context: ConnectionContext) -> None:
        self._context = context
        # Before anything is mirrored, this is the only other item that is known to be readable.
        self._last_read: Handle | None = None

    async def reach_of(self, error: Exception, asked: Sequence[Handle]) -> Reach:
        """Find how far the failure reaches, with at most three one-item reads, each sent once."""
        if isinstance(error, CredentialRefused):
            return Reach.CONNECTION
        if not isinstance(error, ProviderError):
            return Reach.ITEMS
        scopes = {handle.scope.repo for handle in asked}
        inside, outside = await self._context.mirror.queue.other_items(asked)
        if known := self._last_read:
            (inside if known.scope.repo in scopes else outside).insert(0, known)
        near = [*inside, *(random.sample(asked, 2) if len(asked) > 1 else ())][:2]
        if await self._can_read_any(near):
            return Reach.ITEMS
        if not await self._can_read_any(outside[:1]):
            return Reach.CONNECTION
        return Reach.SCOPE if near and len(scopes) == 1 else Reach.ITEMS

    async def _can_read_any(self, handles: Sequence[Handle]) -> bool:
        for handle in handles:
            if await self._can_read(handle):
                self._last_read = handle
                return True
        return False

    async def _can_read(self, handle: Handle) -> bool:
        try:
            with without_retries():
                return not (await self._context.source.read([handle])).aside
        except ProviderError:
            return False
        except (KeyError, TypeError, ValueError):
            # Even an odd reply shows that the provider answers.
            return True
