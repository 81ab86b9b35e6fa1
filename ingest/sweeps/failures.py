"""Confines the failure of a request about many scopes to those that cause it, and logs it."""

import random
from collections.abc import Awaitable, Callable, Mapping, Sequence
from datetime import timedelta
from uuid import UUID

import structlog

from ingest.errors import CredentialRefused, ProviderError, Unavailable, describe
from ingest.transport.http import without_retries
from model.errors import DatabaseDown
from model.sync.scope import Scope

log = structlog.get_logger()

# If this many scopes, each by itself, fail as all did together, the fault is the provider's.
SAMPLED = 3
# The first retry waits this many backoffs.
FIRST_RETRY = 10
LONGEST_RETRY_IN_OUTAGE_SECONDS = 90

Ask = Callable[[Sequence[Scope]], Awaitable[None]]
Errors = dict[UUID, Exception]


async def isolating(scopes: Sequence[Scope], ask: Ask) -> Errors:
    """Call `ask` with all the scopes, or failing that with parts. It must be safe to repeat.

    An outage costs a few requests, and one bad scope among many a few for each halving.
    """
    if not scopes or not (error := await attempt(ask(scopes))):
        return {}
    if len(scopes) == 1:
        return {scopes[0].id: error}
    errors: Errors = {}
    sample = random.sample(scopes, min(SAMPLED, len(scopes)))
    with without_retries():
        for scope in sample:
            own = await attempt(ask([scope]))
            if not own or describe(own) != describe(error):
                break
        else:
            return {scope.id: error for scope in scopes}
    middle = len(scopes) // 2
    for half in (scopes[:middle], scopes[middle:]):
        errors |= await isolating(half, ask)
    return errors


async def attempt(work: Awaitable[object]) -> Exception | None:
    """Return what the work raised, if anything, but let `DatabaseDown` propagate."""
    try:
        await work
    except DatabaseDown:
        raise
    except Exception as error:
        return error
    return None


def is_outage(error: Exception) -> bool:
    """Say whether an error of this kind affects a provider as a whole."""
    return isinstance(error, CredentialRefused | Unavailable)


def retry_in(failures: int, backoff: timedelta, longest: float) -> float:
    return float(min(backoff.total_seconds() * FIRST_RETRY * 2 ** min(failures, 20), longest))


def by_message(
    scopes: Sequence[Scope], errors: Mapping[UUID, Exception]
) -> list[tuple[Exception, list[Scope]]]:
    """Return each error once, with the scopes that have it."""
    found: dict[str, tuple[Exception, list[Scope]]] = {}
    for scope in scopes:
        if error := errors.get(scope.id):
            found.setdefault(describe(error), (error, []))[1].append(scope)
    return list(found.values())


def log_failure(work: str, provider: str, scopes: Sequence[Scope], error: Exception) -> None:
    others = f" and {len(scopes) - 1} more" if len(scopes) > 1 else ""
    log.warning(
        f"{work} failed",
        provider=provider,
        scope=scopes[0].repo + others,
        error=describe(error),
        exc_info=None if isinstance(error, ProviderError) else error,
    )
