"""Hands a job to one runner: reserves it, then grants it or not by a live read of its ticket."""

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from uuid import UUID

from model.agents.budgets import Budget, Spending
from model.agents.job import Attempt, QueueState
from model.agents.job_transitions import (
    FEEDBACK_GONE,
    Transition,
    on_claim,
    on_daily_runs,
    on_spending,
    on_withdrawal,
)
from model.pulls.agent_pull import AgentPull
from model.pulls.feedback import Feedback, comments_on
from model.pulls.following import needs_second_read
from model.services.agents import transitions
from model.services.agents.detection import Detection
from model.services.agents.registry import LIVE_READ_SECONDS, AgentRegistry, TicketUnavailable
from model.services.changes import changing
from model.services.pulls.live_feedback import LiveFeedback, read_feedback
from model.store.agents import attempts, jobs, runners, snapshots, spending
from model.store.db import clock
from model.store.db.changes import Change
from model.store.db.transaction import Transaction
from model.store.pulls import agent_pulls, feedback
from model.tickets.authority import Approval
from model.tickets.details import ScreenedTicket
from model.tickets.snapshot import is_stale
from model.tickets.ticket import Ticket

# A notification can be lost, so a waiting claim also polls.
POLL_SECONDS = 5.0
LONGEST_PAUSE_AFTER_OUTAGE = timedelta(seconds=15)
# Each look costs requests, and a scope may stay hidden for days.
PAUSE_WHILE_SCOPE_IS_HIDDEN = timedelta(minutes=5)

_CAUSE = "a runner"


@dataclass(frozen=True, slots=True)
class Granted:
    attempt: Attempt
    ticket: ScreenedTicket
    pull: AgentPull | None
    feedback: Sequence[Feedback]
    budget_left: float | None


@dataclass(frozen=True)
class Claim:
    """A claim is a runner's request for a job. `has_left` says whether it has stopped waiting."""

    registry: AgentRegistry
    agent: str
    runner: str
    secret: str
    has_left: Callable[[], bool]

    async def wait(self, seconds: float, *, until_empty: bool) -> tuple[Granted | None, QueueState]:
        store, deadline = self.registry.store, time.monotonic() + seconds
        await runners.record_call(store, self.agent)
        with store.listen(jobs.JOBS_TOPIC, store.tenant_id) as listener:
            while True:
                async with store.snapshot() as tx:
                    own = await attempts.by_secret(tx, self.secret)
                    queue = await self._queue_state(tx)
                if self.has_left() or (own and own.ended_at):
                    return None, queue
                due_in = None if queue.paused else queue.due_in
                if own or (due_in is not None and due_in <= 0):
                    try:
                        if granted := await self._take():
                            return granted, queue
                    except TicketUnavailable:
                        if time.monotonic() >= deadline:
                            return None, queue
                    if own:
                        return None, queue
                    continue
                left = deadline - time.monotonic()
                if left <= 0 or (until_empty and (queue.paused or not queue.open)):
                    return None, queue
                await listener.wait(min(left, due_in or left, POLL_SECONDS))

    @property
    def _pause(self) -> timedelta:
        """A job waits this long after a read that failed, or that came too late."""
        return min(self.registry.policy.backoff, LONGEST_PAUSE_AFTER_OUTAGE)

    async def _queue_state(self, tx: Transaction) -> QueueState:
        """An agent that has spent its day's budget is paused."""
        queue = await jobs.queue_state(tx, self.agent, self.registry.trackers)
        if limit := self.registry.policy.daily_budget:
            spent = await spending.of_day(tx, self.agent)
            return replace(queue, paused=queue.paused or Budget(limit, spent).is_spent)
        return queue

    async def _take(self) -> Granted | None:
        attempt, registry = await self._reserve(), self.registry
        if not attempt or attempt.ended_at:
            return None
        began = await clock.begin_read(registry.store)
        try:
            screened, live = await asyncio.gather(
                registry.screened(attempt.connection_id, attempt.handle),
                read_feedback(registry, attempt.item_id),
            )
            is_hidden = not screened and await self._is_scope_hidden(attempt)
        except TicketUnavailable as error:
            await self._put_back(str(error), self._pause)
            raise
        if is_hidden:
            why = f"the credential cannot see {attempt.handle.scope.repo}"
            await self._put_back(why, PAUSE_WHILE_SCOPE_IS_HIDDEN)
            return None
        return await self._grant(attempt.connection_id, screened, live, began.number)

    async def _is_scope_hidden(self, attempt: Attempt) -> bool:
        """A ticket looks deleted while its whole scope is hidden from the credential."""
        return attempt.may_await_scope and not await self.registry.sees_scope_of(
            attempt.connection_id, attempt.handle
        )

    async def _reserve(self) -> Attempt | None:
        """Return the next job's attempt, or the one that this secret already has."""
        lease = self.registry.policy.lease + timedelta(seconds=LIVE_READ_SECONDS)
        async with changing(self.registry.store, _CAUSE) as change:
            attempt = await attempts.by_secret(change.tx, self.secret)
            if not attempt and await attempts.reserve(
                change, self.agent, self.registry.trackers, self.runner, self.secret, lease
            ):
                attempt = await attempts.by_secret(change.tx, self.secret)
        return attempt

    async def _grant(
        self,
        connection_id: UUID,
        screened: ScreenedTicket | None,
        live: LiveFeedback,
        read_number: int,
    ) -> Granted | None:
        """Judge the ticket, read after the reservation. Discard the attempt if it may not run."""
        policy, detection = self.registry.policy_at(connection_id), Detection(connection_id)
        async with changing(self.registry.store, _CAUSE) as change:
            tx = change.tx
            if screened:
                await detection.observe(change, policy, [screened.ticket], read_number)
            attempt = await attempts.by_secret(tx, self.secret)
            if not attempt or attempt.ended_at:
                return None
            spent = await spending.of(tx, attempt)
            # A late repeat of a claim must not take the job from under a runner that has it.
            if not attempt.heard_at:
                if refusal := await self._refusal(tx, attempt, screened, live, spent, read_number):
                    await transitions.discard_attempt(change, attempt, refusal)
                    return None
                await attempts.set_lease(tx, attempt, policy.lease)
            if not screened:
                return None
            told = await _tell(change, attempt, screened, live)
            return Granted(attempt, screened, live.pull, told, spent.left(policy))

    async def _refusal(
        self,
        tx: Transaction,
        attempt: Attempt,
        screened: ScreenedTicket | None,
        live: LiveFeedback,
        spent: Spending,
        read_number: int,
    ) -> Transition | None:
        policy = self.registry.policy_at(attempt.connection_id)
        if not screened:
            refusal = on_claim(attempt, None, policy, Approval())
            return await self._unless_outdated(tx, attempt, None, read_number, refusal)
        judged = await Detection(attempt.connection_id).judge(tx, policy, screened.ticket)
        if refusal := on_claim(attempt, judged.ticket, policy, judged.approval):
            return await self._unless_outdated(tx, attempt, judged.ticket, read_number, refusal)
        if attempt.follows_up and not attempt.job_has_started:
            own = await feedback.ids_for(tx, attempt.item_id, attempt.job_id)
            if own.isdisjoint([*live.holding, *(each.id for each in comments_on(screened))]):
                return FEEDBACK_GONE
        await snapshots.mark_seen(tx, attempt.job_id, judged.ticket, read_number)
        agent, runs = attempt.agent, await jobs.runs_today(tx, attempt.item_id)
        return on_daily_runs(agent, runs, policy) or on_spending(agent, spent, policy)

    async def _unless_outdated(
        self,
        tx: Transaction,
        attempt: Attempt,
        ticket: Ticket | None,
        read_number: int,
        refusal: Transition | None,
    ) -> Transition | None:
        """A newer read may have found the ticket given back, and would queue no second job."""
        items = await snapshots.load(tx, attempt.connection_id, [], [attempt.item_id])
        if any(is_stale(item.snapshot, ticket, read_number) for item in items):
            return on_withdrawal(attempt, "its ticket changed while it was read", self._pause)
        return refusal

    async def _put_back(self, why: str, pause: timedelta) -> None:
        async with changing(self.registry.store, _CAUSE) as change:
            attempt = await attempts.by_secret(change.tx, self.secret)
            if attempt and not attempt.ended_at and not attempt.heard_at:
                await transitions.discard_attempt(
                    change, attempt, on_withdrawal(attempt, why, pause)
                )


async def _tell(
    change: Change, attempt: Attempt, screened: ScreenedTicket, live: LiveFeedback
) -> list[Feedback]:
    """Give the job all that stands on its pull request, and the ticket's comments that wait."""
    tx = change.tx
    asking = await feedback.ids_for(tx, attempt.item_id, attempt.job_id)
    comments = [each for each in comments_on(screened) if each.id in asking]
    confirmed = await feedback.confirmed_ids(tx, attempt.item_id)
    sure = [each for each in live.feedback if each.id in confirmed or not needs_second_read(each)]
    await feedback.give(tx, attempt, [*sure, *comments])
    if live.pull and live.pull.is_open:
        await agent_pulls.set_job(change, attempt.job_id, live.pull.id)
    own = await feedback.ids_for(tx, attempt.item_id, attempt.job_id)
    return [replace(each, is_new=each.id in own) for each in (*sure, *comments)]
