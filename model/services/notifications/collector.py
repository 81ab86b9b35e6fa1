"""Queues what each rule has to tell, in the transaction that records it as told."""

from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from model.agents.agent import AgentPolicy
from model.agents.waiting import still_waits
from model.board.card import IssueState
from model.notifications import alerts
from model.notifications.alerts import AwaitedReview, ScopeHealth
from model.notifications.message import Message, MessageType, Notice
from model.services.teams import lookup
from model.store.agents import job_facts
from model.store.board import listings, people
from model.store.board.selection import Selection
from model.store.db.changes import LOG_TOPIC
from model.store.db.database import Store
from model.store.db.notifications import Listener
from model.store.db.transaction import Transaction
from model.store.events import event_reads
from model.store.notifications import entries, notices, rules
from model.store.notifications.claims import NotificationQueue
from model.store.notifications.entries import NOTIFICATIONS_TOPIC
from model.store.notifications.rules import StoredRule
from model.store.scopes.names import scope_names

_FINISHED = [IssueState.DONE, IssueState.ARCHIVED]


@dataclass(frozen=True, slots=True)
class _Mirrored:
    """All rules are held against this one reading of the mirror."""

    now: datetime
    reviews: Sequence[AwaitedReview]
    scopes: Sequence[ScopeHealth]


class Collector:
    """A burst ends after `quiet`, and a scope's failure is told once it has lasted for `patience`.

    Its transactions wait for no disk, since the mark that comes before any sending flushes them.
    """

    def __init__(
        self,
        store: Store,
        destinations: Collection[str],
        agents: AgentPolicy,
        quiet: timedelta,
        patience: timedelta,
    ) -> None:
        self._store = store
        self._destinations = destinations
        self._agents = agents
        self._quiet = quiet
        self._patience = patience
        self.queue = NotificationQueue(store, destinations)

    def listen(self) -> AbstractContextManager[Listener]:
        return self._store.listen(LOG_TOPIC, self._store.tenant_id)

    async def collect_news(self) -> None:
        async with self._store.nondurable() as tx:
            running = await rules.lock_running(tx, self._destinations)
            head = await event_reads.head(tx)
            if not (behind := [rule for rule in running if rule.news_cursor != head]):
                return
            kinds = await notices.kinds_of_news(tx, [rule.news_cursor for rule in behind], head)
            for rule in behind:
                if not kinds.isdisjoint(rule.events):
                    selection = await self._selection(tx, rule)
                    found = await notices.news(tx, selection, rule.events, rule.news_cursor, head)
                    await self._add_to_burst(tx, rule, *found)
            await rules.put(tx, [replace(rule, news_cursor=head) for rule in behind])

    async def collect_alerts(self) -> None:
        """Look for what no event tells: overdue reviews, failing scopes and due digests."""
        async with self._store.nondurable() as tx:
            running, now = await rules.lock_running(tx, self._destinations), await rules.now(tx)
            digests = {x.id for x in running if x.digest_due_at and x.digest_due_at <= now}
            needs_reviews = digests or any(rule.review_wait_hours for rule in running)
            needs_scopes = digests or any(rule.failing_scopes for rule in running)
            mirrored = _Mirrored(
                now,
                await notices.awaited_reviews(tx) if needs_reviews else [],
                await notices.scope_health(tx) if needs_scopes else [],
            )
            for before in running:
                rule = before
                if rule.review_wait_hours:
                    rule = await self._tell_of_reviews(tx, rule, mirrored)
                if rule.failing_scopes:
                    rule = await self._tell_of_scopes(tx, rule, mirrored)
                if rule.id in digests:
                    rule = await self._queue_digest(tx, rule, mirrored)
                await rules.put(tx, [rule] if rule != before else [])

    async def _tell_of_reviews(
        self, tx: Transaction, rule: StoredRule, mirrored: _Mirrored
    ) -> StoredRule:
        reviews = await self._reviews_of(tx, rule, mirrored)
        told = set(rule.told_reviews)
        new, told = alerts.newly_overdue(reviews, rule.review_wait, told, rule.saved_at)
        await self._add_to_burst(tx, rule, new)
        return replace(rule, told_reviews=sorted(told))

    async def _tell_of_scopes(
        self, tx: Transaction, rule: StoredRule, mirrored: _Mirrored
    ) -> StoredRule:
        scopes = await _scopes_of(tx, rule, mirrored)
        new, failures = alerts.scope_alerts(scopes, rule.failures, mirrored.now, self._patience)
        await self._add_to_burst(tx, rule, new)
        return replace(rule, failures=failures)

    async def _queue_digest(
        self, tx: Transaction, rule: StoredRule, mirrored: _Mirrored
    ) -> StoredRule:
        """Digests that came due while no server ran are one. One with nothing to say is skipped."""
        selection, head = await self._selection(tx, rule), await event_reads.head(tx)
        blocked = await job_facts.blocked_tickets(tx)
        waiting = [id for id, ticket in blocked.items() if still_waits(ticket, self._agents)]
        unfinished = selection.narrowed("card.state <> ALL({})", _FINISHED)
        reviews = await self._reviews_of(tx, rule, mirrored)
        scopes = await _scopes_of(tx, rule, mirrored)
        failing = [(each, mirrored.now) for each in scopes if each.error and not each.is_left_out]
        message = (
            Message(MessageType.DIGEST, after=rule.digest_cursor)
            .adding(*await notices.last_blocks(tx, unfinished, waiting))
            .adding(alerts.grouped(failing))
            .adding(each.notice for each in reviews if each.is_overdue(rule.review_wait))
            .adding(*await notices.work_done(tx, selection, rule.digest_cursor, head))
        )
        if message.notices:
            await entries.add(tx, rule.id, message)
            tx.notify(NOTIFICATIONS_TOPIC, self._store.tenant_id)
        due_at = rule.digest.next_after(mirrored.now) if rule.digest else None
        return replace(rule, digest_cursor=head, digest_due_at=due_at)

    async def _add_to_burst(
        self,
        tx: Transaction,
        rule: StoredRule,
        new: Sequence[Notice],
        counts: dict[str, int] | None = None,
    ) -> None:
        if not new:
            return
        if burst := await entries.lock_open_burst(tx, rule.id):
            id, message = burst
            await entries.extend_burst(tx, id, message.adding(new, counts), self._quiet)
        else:
            message = Message(MessageType.NEWS, after=rule.news_cursor).adding(new, counts)
            await entries.add(tx, rule.id, message, self._quiet)
            tx.notify(NOTIFICATIONS_TOPIC, self._store.tenant_id)

    async def _reviews_of(
        self, tx: Transaction, rule: StoredRule, mirrored: _Mirrored
    ) -> list[AwaitedReview]:
        """Return those that the rule's filter holds, and that were asked for its wait ago."""
        old = [each for each in mirrored.reviews if each.since + rule.review_wait <= mirrored.now]
        if not (old and rule.filter):
            return old
        held = await listings.among(tx, await self._selection(tx, rule), [x.item_id for x in old])
        return [each for each in old if each.item_id in held]

    async def _selection(self, tx: Transaction, rule: StoredRule) -> Selection:
        """Since the rule was saved, teams may have been merged and scopes renamed."""
        filter = dict(rule.filter)
        if teams := filter.get("teams"):
            filter["teams"] = list(map(str, await lookup.in_filter(tx, teams)))
        filter["repos"] = await _repos_of(tx, rule)
        return await people.with_aliases(tx, Selection.of_filter(None, filter, self._store.urls))


async def _repos_of(tx: Transaction, rule: StoredRule) -> set[str]:
    typed = rule.filter.get("repos")
    return (await scope_names(tx)).meant_by(typed) if typed else set()


async def _scopes_of(tx: Transaction, rule: StoredRule, mirrored: _Mirrored) -> list[ScopeHealth]:
    """Of a filter, only its providers and its scopes can say which scopes it is about."""
    providers, repos = rule.filter.get("providers"), await _repos_of(tx, rule)
    return [
        scope
        for scope in mirrored.scopes
        if (not providers or scope.provider in providers)
        and (not repos or scope.repo.lower() in repos)
    ]
