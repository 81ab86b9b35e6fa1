"""Every mutation is entered in the history here, so that none has to see to that itself."""

from collections.abc import Callable
from inspect import isawaitable
from typing import Any

import structlog
from graphql import GraphQLResolveInfo

from api.context import Context
from api.execution.graphql_internals import metadata_of
from api.schema.fields import REFUSAL, UNRECORDED
from model.access.history import LONGEST_TEXT, Author, Outcome, without_secrets
from model.errors import DatabaseDown, Overloaded, Refused, Unstorable
from model.store.access import history
from model.store.db.transaction import Row

log = structlog.get_logger()

# The first of these that a mutation's result has is what people call the thing that was changed.
_NAMING = ("identifier", "key", "repo", "name")


def record_mutations(
    resolve: Callable[..., Any], root: Any, info: GraphQLResolveInfo[Context], /, **arguments: Any
) -> Any:
    """Wrap the root fields of a mutation, as graphql-core's middleware."""
    if info.path.prev or not (field := info.parent_type.fields.get(info.field_name)):
        return resolve(root, info, **arguments)
    if (metadata := metadata_of(field)).get(UNRECORDED):
        return resolve(root, info, **arguments)
    refusal_in = metadata.get(REFUSAL, _nothing_changed)
    return _recorded(lambda: resolve(root, info, **arguments), info, arguments, refusal_in)


async def _recorded(
    resolve: Callable[[], Any],
    info: GraphQLResolveInfo[Context],
    arguments: dict[str, Any],
    refusal_in: Callable[[Any], str | None],
) -> Any:
    """The entry comes first, so that a change that is cut short still has its author.

    It waits for no disk, since the change's own commit flushes all that came before it.
    """
    context = info.context
    async with context.store.nondurable() as tx:
        author = Author.of(context.grant)
        serial = await history.add(tx, author, info.field_name, arguments, outcome=Outcome.UNKNOWN)
    try:
        result = await pending if isawaitable(pending := resolve()) else pending
    except (Refused, Unstorable) as refusal:
        await _conclude(context, serial, None, str(refusal))
        raise
    await _conclude(context, serial, _subject_of(result), refusal_in(result))
    return result


async def _conclude(context: Context, serial: int, subject: str | None, why: str | None) -> None:
    outcome = Outcome.ACCEPTED if why is None else Outcome.REFUSED
    subject, why = (text and without_secrets(text)[:LONGEST_TEXT] for text in (subject, why))
    try:
        async with context.store.nondurable() as tx:
            await history.conclude(tx, serial, outcome, subject, why)
    except (DatabaseDown, Overloaded, Refused) as error:
        # The change stands, so its caller must not be told that it failed.
        log.warning(f"a change's outcome is missing from the history: {error}")


def _nothing_changed(result: Any) -> str | None:
    return "there was nothing to change" if result is False else None


def _subject_of(result: Any) -> str | None:
    is_row = isinstance(result, Row | dict)
    names = (result.get(name) if is_row else getattr(result, name, None) for name in _NAMING)
    return next((name for name in names if isinstance(name, str) and name), None)
