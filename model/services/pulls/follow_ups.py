"""Gives one tracker's tickets a follow-up, once the feedback on them has gone quiet."""

from contextlib import AbstractContextManager
from uuid import UUID

from model.agents.agent import AgentPolicy
from model.agents.follow_ups import WaitingFeedback, follow_up_for
from model.pulls.feedback import comments_naming
from model.services.agents import transitions
from model.services.changes import changing
from model.store.agents.jobs import FEEDBACK_TOPIC
from model.store.db.database import Store
from model.store.db.notifications import Listener
from model.store.pulls import feedback
from model.tickets.details import TicketDetails


class FollowUps:
    def __init__(self, store: Store, connection_id: UUID) -> None:
        self._store = store
        self._id = connection_id

    def listen(self) -> AbstractContextManager[Listener]:
        return self._store.listen(FEEDBACK_TOPIC, self._store.tenant_id)

    async def waiting(self, policy: AgentPolicy) -> list[WaitingFeedback]:
        """Leave out what can start nothing until a person speaks."""
        async with self._store.snapshot() as tx:
            found = await feedback.waiting(tx, self._id, policy.feedback_quiet)
        return [each for each in found if each.unread or follow_up_for(each, policy)]

    async def judge_comments(
        self, waiting: WaitingFeedback, details: TicketDetails | None, policy: AgentPolicy
    ) -> None:
        naming = comments_naming(waiting.agent, details, policy) if details else set()
        unread = set(waiting.unread)
        async with self._store.transaction() as tx:
            await feedback.judge_comments(tx, waiting.item_id, unread & naming, unread - naming)

    async def queue(self, item_id: UUID, policy: AgentPolicy) -> None:
        """Judge again under the tenant's lock, since another process may have been quicker."""
        async with changing(self._store, "feedback") as change:
            for each in await feedback.waiting(change.tx, self._id, policy.feedback_quiet, item_id):
                if each.due_in <= 0 and (follow_up := follow_up_for(each, policy)):
                    job_id = await feedback.queue_follow_up(change, each, follow_up.cause)
                    if follow_up.ending:
                        await transitions.apply(change, {job_id: follow_up.ending})
