"""Keeping rules through the API."""

from model.store.access import tenants
from tests.notifications.steps import (
    SAVE,
    TEST,
    collect,
    destinations_for,
    outcomes,
    rules,
    save,
    send_all,
)

DELETE = "mutation($id: ID!) { deleteNotificationRule(id: $id) { name } }"
PAUSE = "mutation($id: ID!) { pauseNotificationRule(id: $id) { paused } }"
SAVE_VERSION = """mutation($id: ID, $rule: NotificationRuleInput!, $version: String) {
  saveNotificationRule(id: $id, rule: $rule, version: $version) { id }
}"""
REFUSED = {
    "from 1 to 80 characters": {"name": " "},
    "exists already": {"name": " first  RULE "},
    "it has slack, webhook": {"destination": "teams"},
    "would send nothing": {"events": []},
    "more than 0 hours": {"reviewWaitHours": 0},
    "at most 2,160": {"reviewWaitHours": 1e300},
    "no time of day": {"digest": {"at": "24:00"}},
    "no time zone": {"digest": {"timeZone": "Mars/Olympus"}},
    "no team has": {"filter": {"teams": ["nobody"]}},
    "no scope is called 'RGI'": {"filter": {"repos": ["RIG", "RGI"]}},
    "parents is mirrored": {"filter": {"parents": ["RIG-99"]}},
}


async def test_a_bad_rule_is_refused_with_its_cause(rig):
    await save(rig, name="First rule", destination=" Slack ", events=["OPENED"])
    for cause, fields in REFUSED.items():
        rule = {"name": "Second", "destination": "slack", "events": ["OPENED"], **fields}
        [error] = (await rig.post(SAVE, rule=rule))["errors"]
        assert cause in error["message"]
    assert [(each["name"], each["destination"]) for each in await rules(rig)] == [
        ("First rule", "slack")
    ]


async def test_an_address_is_neither_taken_nor_shown_nor_kept(rig, slack):
    rule = {"name": "Pasted", "destination": slack.url, "events": ["OPENED"]}
    answers = [
        await rig.post(SAVE, rule=rule),
        await rig.query("{ history { nodes { reason arguments { value } } } }"),
        await rig.query("{ destinations { name type } }"),
    ]
    assert "set by the operator" in str(answers[0])
    assert "set by the operator" in str(answers[1])
    assert answers[2]["destinations"] == [
        {"name": "slack", "type": "SLACK"},
        {"name": "webhook", "type": "WEBHOOK"},
    ]
    assert "secret-path" not in str(answers)


async def opened(rig, title):
    rig.simulator.create_issue("RIG", title=title)
    await rig.deliver()


async def test_an_edit_skips_nothing_and_a_pause_skips_what_happens_in_it(rig, slack):
    id = await save(rig, events=["OPENED"])
    await opened(rig, "Before the edit")
    await save(rig, id, name="Renamed", events=["OPENED", "MERGED"])
    await send_all(rig)
    await opened(rig, "Just before the pause")
    await collect(rig)
    await save(rig, id, events=["OPENED"], paused=True)
    await opened(rig, "In the pause")
    await send_all(rig)
    await save(rig, id, events=["OPENED"])
    await opened(rig, "After it")
    await send_all(rig)

    assert slack.shown == [
        ["Renamed", "RIG-1 Before the edit: opened"],
        ["Rigging", "RIG-4 After it: opened"],
    ]
    assert (await outcomes(rig))[1] == ("DROPPED", "its rule was paused")


async def test_a_deleted_rule_takes_its_notifications_with_it(rig, slack):
    id = await save(rig, events=["OPENED"])
    await rig.query(TEST, id=id)
    await rig.query(DELETE, id=id)
    await send_all(rig)
    assert not slack.requests
    assert not await rig.sql("TABLE write_back")
    for mutation in (DELETE, TEST):
        assert "may have been deleted" in str(await rig.post(mutation, id=id))


async def test_a_rule_keeps_only_its_latest_notifications(rig):
    id = await save(rig, events=["OPENED"])
    for _ in range(55):
        await rig.sql("UPDATE write_back SET status = 'SENT'")
        await rig.query(TEST, id=id)
    assert len(await rig.sql("TABLE write_back")) == 51
    assert len(await outcomes(rig)) == 10


async def test_no_rule_sends_to_another_tenants_destination(rig_for, database, slack, receiver):
    await tenants.create(database, "acme")
    rig = await rig_for(destinations=destinations_for(slack, receiver, "acme"))
    assert await rig.query("{ destinations { name } }") == {"destinations": []}
    rule = {"name": "Mine", "destination": "slack", "events": ["OPENED"]}
    assert "it has none" in str(await rig.post(SAVE, rule=rule))


async def test_two_admins_do_not_undo_each_other(rig):
    id = await save(rig, events=["OPENED"], digest={}, filter={"labels": ["a"], "types": ["b"]})
    rule = {"name": "Mine", "destination": "webhook", "events": ["MERGED"]}
    [read] = (await rig.query("{ notificationRules { version } }"))["notificationRules"]
    await rig.query(SAVE_VERSION, id=id, rule=rule, **read)
    await rig.query(PAUSE, id=id)
    stale = await rig.post(SAVE_VERSION, id=id, rule=rule | {"name": "Theirs"}, **read)
    assert "someone has changed this rule" in str(stale)
    [stored] = await rules(rig)
    assert (stored["name"], stored["destination"], stored["paused"]) == ("Mine", "webhook", True)


async def test_what_waited_for_one_destination_does_not_go_to_another(rig, receiver):
    id = await save(rig, events=["OPENED"])
    await opened(rig, "For the first channel")
    await collect(rig)
    await save(rig, id, destination="webhook", events=["OPENED"])
    await send_all(rig)
    assert not receiver.requests
    assert await outcomes(rig) == [("DROPPED", "its rule was given another destination")]
