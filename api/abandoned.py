"""Work can outlive the subscribers who asked for it."""

import asyncio
from typing import Any, TypeVar

F = TypeVar("F", bound=asyncio.Future[Any])


def may_be_abandoned(work: F) -> F:
    """Those who still wait get its failure. Where none does, asyncio would log a traceback."""
    work.add_done_callback(lambda done: done.cancelled() or done.exception())
    return work
