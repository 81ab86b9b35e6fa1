"""Asks again for what a provider works out only once it has been asked, such as conflicts."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from ingest.transport.http import HttpContext
from ingest.transport.json_fields import Json

# The waits are in units of `HttpContext.backoff_seconds`, which makes one second and then two.
_WAITS = (4, 8)


async def recheck(
    http_context: HttpContext,
    items: Sequence[Json],
    is_undecided: Callable[[Json], bool],
    update: Callable[[Sequence[Json]], Awaitable[None]],
    *,
    at_once: bool = False,
) -> None:
    """Update undecided items, since no delivery tells when the provider has decided.

    Give `at_once` where the items came with no answer at all.
    """
    for wait in (0, *_WAITS) if at_once else _WAITS:
        if not (items := [item for item in items if _safely(is_undecided, item)]):
            return
        await asyncio.sleep(wait * http_context.backoff_seconds)
        await update(items)


def _safely(test: Callable[[Json], bool], item: Json) -> bool:
    try:
        return test(item)
    except (KeyError, TypeError, ValueError):
        # Translation will set this item aside.
        return False
