"""A real server, set up as an operator would, and killed."""

from standardwebhooks import Webhook

from fixtures.receiver import hang
from tests.notifications.steps import SECRET, outcomes, rules, save
from tests.process import serving
from tests.support import eventually, running


async def test_a_restart_repeats_nothing_and_no_address_is_logged(
    database_url, linear, slack, receiver
):
    async with running(linear):
        env = linear.environment() | {
            "LANEWAY_NOTIFY_SLACK_URL": slack.url,
            "LANEWAY_NOTIFY_WEBHOOK_URL": receiver.url,
            "LANEWAY_NOTIFY_WEBHOOK_SECRET": SECRET,
            "LANEWAY_NOTIFY_QUIET": "0.2s",
            "LANEWAY_PUBLIC_URL": "https://board.example.com/",
            "LANEWAY_LOG_LEVEL": "debug",
        }
        flags = "--database-url", database_url, "--forge-linear-teams", "RIG"
        async with serving("serve", *flags, env=env) as server:
            linear.webhook_url = f"{server.url}/webhooks/linear"

            async def has_started():
                scopes = (await server.query("{ scopes { lastSweepAt } }"))["scopes"]
                return scopes[0]["lastSweepAt"]

            async def open_issue(title):
                linear.create_issue("RIG", title=title)
                assert set(await linear.deliver()) == {200}

            async def all_is_closed():
                sent = [each for rule in await rules(server) for each in rule["notifications"]]
                return all(each["status"] != "PENDING" for each in sent)

            await eventually(has_started)
            await save(server, events=["OPENED"])
            await save(server, name="Second", destination="webhook", events=["OPENED"])
            await open_issue("Sent")
            await eventually(lambda: slack.taken and receiver.taken)
            await eventually(all_is_closed)
            for each in (slack, receiver):
                each.faults.append(hang)
            await open_issue("In flight")
            await eventually(lambda: not slack.faults and not receiver.faults)

            await server.kill()
            await server.start()
            await eventually(all_is_closed)
            await open_issue("After")
            await eventually(lambda: len(slack.taken) == 2 and len(receiver.taken) == 3)
            await eventually(all_is_closed)
            statuses = [status for status, _ in await outcomes(server)]

    assert statuses == ["SENT", "UNKNOWN", "SENT"]
    assert len(slack.requests) == 3
    assert [lines[1] for lines in slack.shown] == ["RIG-1 Sent: opened", "RIG-3 After: opened"]
    assert b'"url":"https://board.example.com"' in slack.taken[0].body
    ids = [each.headers["webhook-id"] for each in receiver.requests]
    assert (len(ids), len(set(ids)), ids[1]) == (4, 3, ids[2])
    for each in receiver.requests:
        Webhook(SECRET).verify(each.body, each.headers)
    assert "a notification failed" in server.log
    for secret in ("secret-path", SECRET, f":{slack.port}", "Traceback"):
        assert secret not in server.log
