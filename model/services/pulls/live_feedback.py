"""Reads a ticket's pull request for a runner, with the logs of the checks that have failed."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from uuid import UUID

from model.items.item import PullRequestState
from model.pulls.agent_pull import AgentPull
from model.pulls.feedback import Feedback, feedback_on, log_tail
from model.pulls.following import holding_ids
from model.services.agents.registry import AgentRegistry, TicketUnavailable
from model.services.pulls.forges import Forge
from model.store.pulls import agent_pulls

MOST_LOGS = 5
LOG_SECONDS = 8
READ_SECONDS = 12


@dataclass(frozen=True, slots=True)
class LiveFeedback:
    """`holding` are the ids of the feedback that is about the pull request's present head."""

    pull: AgentPull | None = None
    feedback: Sequence[Feedback] = ()
    holding: Collection[str] = ()


async def read_feedback(registry: AgentRegistry, item_id: UUID) -> LiveFeedback:
    """Raise `TicketUnavailable` if the forge does not answer."""
    async with registry.store.snapshot() as tx:
        pull = await agent_pulls.latest(tx, item_id)
    forge = registry.forges.get(pull.connection_id) if pull else None
    if not (pull and forge and pull.is_open):
        return LiveFeedback(pull)
    activity = await registry.read_live(forge.activity(pull.handle), "pull request", READ_SECONDS)
    if not activity or activity.state is not PullRequestState.OPEN:
        state = activity.state if activity else PullRequestState.CLOSED
        return LiveFeedback(replace(pull, state=state))
    # A long thread takes a while to screen, and the server must go on answering.
    feedback = await asyncio.to_thread(feedback_on, pull, activity, forge.policy)
    logged = [each for each in feedback if each.check and each.check.log_source][:MOST_LOGS]
    logs = await asyncio.gather(*(_log(registry, forge, pull, each) for each in logged))
    by_id = dict(zip((each.id for each in logged), logs, strict=True))
    return LiveFeedback(
        replace(pull, base=activity.base_ref),
        [replace(each, log=by_id.get(each.id)) for each in feedback],
        holding_ids(pull, activity, feedback),
    )


async def _log(registry: AgentRegistry, forge: Forge, pull: AgentPull, failure: Feedback) -> str:
    """A log that cannot be had stops no run."""
    assert failure.check
    try:
        reading = forge.log_tail(pull.handle, failure.check)
        return log_tail(await registry.read_live(reading, "log", LOG_SECONDS))
    except TicketUnavailable as error:
        return f"({error})"
