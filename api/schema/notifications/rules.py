"""Lets admins keep notification rules, and see what each has sent. No address passes here."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

import strawberry
from strawberry.scalars import JSON

from api.context import Context, Info
from api.schema.fields import FOR_ADMINS, as_type, batched, parse_id
from api.schema.filters import NO_ITEM, ItemFilter, with_ids
from model.errors import Refused
from model.events.event import EventKind
from model.notifications.digest import DigestSchedule
from model.notifications.message import MessageType
from model.notifications.rule import DestinationType, Rule
from model.outbox.entry import WriteBackStatus
from model.services.notifications import edits
from model.store.db.transaction import Row
from model.store.notifications import entries, rules

LATEST = 10

strawberry.enum(MessageType, name="NotificationType")


@strawberry.type(description="The operator sets its address, which the API never shows.")
class Destination:
    name: str
    type: DestinationType


@strawberry.type
class NoticeCount:
    kind: str = strawberry.field(
        description="An `EventKind`, REVIEW_OVERDUE, SCOPE_FAILING or SCOPE_RECOVERED."
    )
    count: int


async def _counts(_: Context, rows: Sequence[Row]) -> list[list[NoticeCount]]:
    return [
        [NoticeCount(kind=kind, count=n) for kind, n in sorted(row["counts_by_kind"].items())]
        for row in rows
    ]


@strawberry.type
class Notification:
    id: strawberry.ID
    type: MessageType
    status: WriteBackStatus = strawberry.field(
        description="UNKNOWN: Slack's reply was lost. It may have been posted, so is not resent."
    )
    error: str | None
    failures: int
    created_at: datetime
    due_at: datetime | None = strawberry.field(description="Its next try, while it is PENDING.")
    counts: list[NoticeCount] = batched(_counts)


async def _latest(context: Context, stored: Sequence[Any]) -> list[list[Row]]:
    return await context.read(entries.latest, [rule.id for rule in stored], LATEST)


@strawberry.type
class Digest:
    at: str
    time_zone: str
    weekdays_only: bool


@strawberry.type
class NotificationRule:
    id: strawberry.ID
    name: str
    destination: str
    filter: JSON = strawberry.field(description="An `ItemFilter`, with teams and parents as ids.")
    events: list[EventKind]
    review_wait_hours: float | None
    failing_scopes: bool
    digest: Digest | None
    digest_due_at: datetime | None
    paused: bool
    version: str
    notifications: list[Notification] = batched(_latest, f"The last {LATEST}, newest first.")


@strawberry.input
class DigestInput:
    at: str = "09:00"
    time_zone: str = "UTC"
    weekdays_only: bool = False


@strawberry.input
class NotificationRuleInput:
    name: str
    destination: str = strawberry.field(description="The name of one of `destinations`.")
    filter: ItemFilter | None = None
    events: list[EventKind] | None = None
    review_wait_hours: float | None = strawberry.field(
        default=None, description="It tells, once, of a review that has been awaited for so long."
    )
    failing_scopes: bool = False
    digest: DigestInput | None = None
    paused: bool = False


def _destinations(context: Context) -> Mapping[str, DestinationType]:
    return context.dependencies.destinations_of(context.grant.tenant_id)


async def _rule_of(context: Context, given: NotificationRuleInput) -> Rule:
    filter = await with_ids(context, given.filter) if given.filter else {}
    if NO_ITEM in filter.get("parents", ()):
        raise Refused("none of the filter's parents is mirrored")
    digest = given.digest
    return Rule(
        name=given.name,
        destination=given.destination.strip().lower(),
        filter=filter,
        events=given.events or (),
        review_wait_hours=given.review_wait_hours,
        failing_scopes=given.failing_scopes,
        digest=DigestSchedule.parse(**vars(digest)) if digest else None,
        paused=given.paused,
    )


@strawberry.type
class Query:
    @strawberry.field(description="Where this server can send notifications.", metadata=FOR_ADMINS)
    def destinations(self, info: Info) -> list[Destination]:
        named = _destinations(info.context)
        return [Destination(name=name, type=type) for name, type in named.items()]

    @strawberry.field(description="By name.", metadata=FOR_ADMINS)
    async def notification_rules(self, info: Info) -> list[NotificationRule]:
        stored = await info.context.read(rules.by_name)
        info.context.spend(len(stored))
        return as_type(stored)


@strawberry.type
class Mutation:
    @strawberry.mutation(
        description="Without `id`, it adds a rule. With it, it replaces that one, unless"
        " a `version` is given that it no longer has."
    )
    async def save_notification_rule(
        self,
        info: Info,
        rule: NotificationRuleInput,
        id: strawberry.ID | None = None,
        version: str | None = None,
    ) -> NotificationRule:
        context, rule_id = info.context, None if id is None else parse_id(id, "rule")
        wanted, destinations = await _rule_of(context, rule), _destinations(context)
        return as_type(await edits.save(context.store, rule_id, wanted, destinations, version))

    @strawberry.mutation(description="What happens during a pause is never told.")
    async def pause_notification_rule(
        self, info: Info, id: strawberry.ID, paused: bool = True
    ) -> NotificationRule:
        store = info.context.store
        return as_type(await edits.set_paused(store, parse_id(id, "rule"), paused=paused))

    @strawberry.mutation(description="What it has yet to send goes with it.")
    async def delete_notification_rule(self, info: Info, id: strawberry.ID) -> NotificationRule:
        return as_type(await edits.delete(info.context.store, parse_id(id, "rule")))

    @strawberry.mutation(description="Queues a test to the rule's destination, to be tried once.")
    async def test_notification_rule(self, info: Info, id: strawberry.ID) -> Notification:
        context, rule_id = info.context, parse_id(id, "rule")
        return as_type(await edits.send_test(context.store, rule_id, _destinations(context)))

    @strawberry.mutation(description="For one that is REFUSED, a DEAD_LETTER or UNKNOWN.")
    async def resend_notification(self, info: Info, id: strawberry.ID) -> Notification:
        return as_type(await edits.send_again(info.context.store, parse_id(id, "notification")))
