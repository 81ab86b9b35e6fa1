"""Tells a runner whether it may push, and records a push so that it gets its one pull request."""

from contextlib import suppress

from model.agents.attempt_ending import why_not_held
from model.agents.hand_back import Published, no_pull_request_remark, pull_request_remark
from model.agents.job import Attempt, Push
from model.outbox.entry import Note, WriteBackKind
from model.services.agents.registry import AgentRegistry, TicketUnavailable
from model.services.pulls.forges import CannotPublish, writable_repository
from model.store.agents import attempts
from model.store.db.changes import Change
from model.store.pulls import agent_pulls


async def is_public(registry: AgentRegistry, secret: str, remote: str) -> bool:
    """Raise `CannotPublish` unless this attempt may push there. No answer counts as public."""
    async with registry.store.snapshot() as tx:
        if why := why_not_held(await attempts.by_secret(tx, secret)):
            raise CannotPublish(why)
        repository = await writable_repository(tx, registry.forges, remote)
    with suppress(TicketUnavailable):
        asking = registry.forges[repository.connection_id].is_public(repository.scope)
        return await registry.read_live(asking, "repository")
    return True


async def record(
    change: Change, registry: AgentRegistry, attempt: Attempt, push: Push | None
) -> Published:
    if not push:
        pull = await agent_pulls.latest(change.tx, attempt.item_id)
        return Published(awaits_merge=bool(pull and pull.is_open))
    try:
        repository = await writable_repository(change.tx, registry.forges, push.remote)
    except CannotPublish as why:
        return Published(awaits_merge=True, remark=no_pull_request_remark(push.branch, str(why)))
    connection_id = repository.connection_id
    if url := await agent_pulls.record_push(change, attempt, connection_id, repository.scope, push):
        return Published(awaits_merge=True, remark=pull_request_remark(url))
    opening = Note(WriteBackKind.OPEN_PULL_REQUEST, push.branch, connection_id=connection_id)
    return Published(awaits_merge=True, opening=opening)
