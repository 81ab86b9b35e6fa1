"""Keeps rules as an admin would, and moves notifications on one step at a time."""

import base64
from datetime import timedelta

from yarl import URL

from ingest.notifications.signed_webhook import SignedWebhook
from ingest.notifications.slack import Slack

KEY = b"a made-up key of thirty-two bytes"
SECRET = f"whsec_{base64.b64encode(KEY).decode()}"
# No burst ends by itself, so a test says when it does.
QUIET = timedelta(hours=1)

SENT = "id type status error failures dueAt counts { kind count }"
SAVE = """mutation($id: ID, $rule: NotificationRuleInput!) {
  saveNotificationRule(id: $id, rule: $rule) { id }
}"""
TEST = "mutation($id: ID!) { testNotificationRule(id: $id) { id } }"
RESEND = "mutation($id: ID!) { resendNotification(id: $id) { status } }"
RULES = f"""{{ notificationRules {{
  id name destination filter paused digestDueAt notifications {{ {SENT} }}
}} }}"""
END_WAITS = "UPDATE write_back SET due_at = now() WHERE rule_id IS NOT NULL AND status = 'PENDING'"


def destinations_for(slack, receiver, tenant="default"):
    return [
        Slack(name="slack", tenant=tenant, url=URL(slack.url)),
        SignedWebhook(name="webhook", tenant=tenant, url=URL(receiver.url), key=KEY),
    ]


async def save(rig, id=None, **fields):
    rule = {"name": "Rigging", "destination": "slack", **fields}
    return (await rig.query(SAVE, id=id, rule=rule))["saveNotificationRule"]["id"]


async def rules(rig):
    return (await rig.query(RULES))["notificationRules"]


async def sent(rig):
    """Return the first rule's notifications, oldest first."""
    return (await rules(rig))[0]["notifications"][::-1]


async def outcomes(rig):
    return [(each["status"], each["error"]) for each in await sent(rig)]


def notifier_of(rig):
    [notifier] = rig.laneway.notifiers.values()
    return notifier


async def collect(rig):
    await notifier_of(rig).collector.collect_news()
    await notifier_of(rig).collector.collect_alerts()


async def claim(rig):
    return await notifier_of(rig).collector.queue.claim(10, timedelta(minutes=5))


async def send_due(rig):
    """Make one try for each destination, and return how many that was."""
    claimed = await claim(rig)
    for notification in claimed:
        await notifier_of(rig).send(notification)
    return len(claimed)


async def send_next(rig):
    """Let the quiet or the backoff pass, and make one try for each destination."""
    await collect(rig)
    await rig.sql(END_WAITS)
    return await send_due(rig)


async def send_all(rig):
    while await send_next(rig):
        pass
