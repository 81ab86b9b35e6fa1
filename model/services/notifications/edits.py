"""Saves and deletes notification rules, and queues what an admin asks to have sent."""

from collections.abc import Collection, Sequence
from dataclasses import fields, replace
from uuid import UUID, uuid4

from model.errors import Refused
from model.notifications.alerts import Failure
from model.notifications.message import Message, MessageType
from model.notifications.rule import Rule, checked
from model.store.db.changes import locked
from model.store.db.database import Store
from model.store.db.transaction import Row, Transaction
from model.store.events import event_reads
from model.store.notifications import entries, notices, rules
from model.store.notifications.entries import NOTIFICATIONS_TOPIC
from model.store.notifications.rules import StoredRule
from model.store.scopes.names import scope_names


async def save(
    store: Store,
    id: UUID | None,
    rule: Rule,
    destinations: Collection[str],
    version: str | None = None,
) -> StoredRule:
    async with locked(store, "a notification rule") as change:
        stored = await rules.lock_all(change.tx)
        before = _required(stored, id) if id else None
        if before and version not in (None, before.version):
            raise Refused("someone has changed this rule meanwhile, so nothing was saved")
        rule = checked(rule, [each for each in stored if each is not before])
        if not (before and before.destination == rule.destination):
            _require_destination(rule.destination, destinations)
        (await scope_names(change.tx)).require(rule.filter.get("repos", ()))
        return await _replace(change.tx, before, rule)


async def set_paused(store: Store, id: UUID, *, paused: bool) -> StoredRule:
    async with store.transaction() as tx:
        before = _required(await rules.lock_all(tx), id)
        return await _replace(tx, before, replace(before, paused=paused))


async def _replace(tx: Transaction, before: StoredRule | None, rule: Rule) -> StoredRule:
    """A rule that is new, resumed or sent elsewhere begins with what happens from now."""
    head, now = await event_reads.head(tx), await rules.now(tx)
    scopes = await notices.scope_health(tx)
    saved = StoredRule(
        **{each.name: getattr(rule, each.name) for each in fields(Rule)},
        id=before.id if before else uuid4(),
        saved_at=now,
        news_cursor=head,
        digest_cursor=head,
        digest_due_at=rule.digest.next_after(now) if rule.digest else None,
        told_reviews=[],
        # A repository that was deleted long ago is no news.
        failures={each.id: Failure(now, told=True) for each in scopes if each.is_left_out},
    )
    if before and before.destination != rule.destination:
        await entries.drop_unsent(tx, before.id, "its rule was given another destination")
    elif before and before.paused == rule.paused:
        saved = _going_on(saved, before)
    elif before and rule.paused:
        await entries.drop_unsent(tx, before.id, "its rule was paused")
    await rules.put(tx, [saved])
    return saved


async def delete(store: Store, id: UUID) -> StoredRule:
    async with store.transaction() as tx:
        rule = _required(await rules.lock_all(tx), id)
        await rules.delete(tx, id)
    return rule


async def send_test(store: Store, id: UUID, destinations: Collection[str]) -> Row:
    async with store.transaction() as tx:
        _require_destination(_required(await rules.lock_all(tx), id).destination, destinations)
        return await _queued(tx, store, await entries.add(tx, id, Message(MessageType.TEST)))


async def send_again(store: Store, id: UUID) -> Row:
    async with store.transaction() as tx:
        if not await entries.send_again(tx, id):
            raise Refused("only a notification that failed, or whose outcome is unknown, is resent")
        return await _queued(tx, store, id)


async def _queued(tx: Transaction, store: Store, id: UUID) -> Row:
    tx.notify(NOTIFICATIONS_TOPIC, store.tenant_id)
    return await entries.by_id(tx, id)


def _going_on(saved: StoredRule, before: StoredRule) -> StoredRule:
    """An edit neither skips nor repeats anything that the rule told of already."""
    has_same_reviews = (saved.filter, saved.review_wait_hours) == (
        before.filter,
        before.review_wait_hours,
    )
    return replace(
        saved,
        saved_at=before.saved_at if has_same_reviews else saved.saved_at,
        news_cursor=before.news_cursor,
        digest_cursor=before.digest_cursor if before.digest else saved.digest_cursor,
        digest_due_at=(before if saved.digest == before.digest else saved).digest_due_at,
        told_reviews=before.told_reviews,
        failures={**saved.failures, **(before.failures if before.failing_scopes else {})},
    )


def _required(stored: Sequence[StoredRule], id: UUID) -> StoredRule:
    if not (rule := next((each for each in stored if each.id == id), None)):
        raise Refused("that notification rule does not exist; it may have been deleted")
    return rule


def _require_destination(name: str, destinations: Collection[str]) -> None:
    """What was typed is not repeated, since it may be an address, which is a secret."""
    if name not in destinations:
        known = f"it has {', '.join(destinations)}" if destinations else "it has none"
        raise Refused(
            f"this server has no destination of that name; {known}. An address is set by the"
            " operator, and never here"
        )
