"""What a rule tells of the history's events, and what it does not."""

import asyncio

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from fixtures.github import GitHubSimulator
from fixtures.linear import LinearSimulator
from ingest.one_pass import OnePass
from model.events.event import EventKind
from tests.events.steps import ago, events, let_pass
from tests.notifications.steps import (
    SECRET,
    collect,
    outcomes,
    rules,
    save,
    send_all,
    send_due,
    sent,
)

EVERYTHING = list(EventKind)
MERGE = "mutation($team: ID!, $into: ID!) { mergeTeams(team: $team, into: $into) { id } }"
REMOVE = "mutation($id: ID!) { removeScope(id: $id, withItems: true) }"
NEW_STATUS_RULE = """mutation {
  setStatusRules(rules: [{statusName: "In Progress", state: BLOCKED}]) { state }
}"""


async def test_a_burst_is_one_message_with_a_line_for_each_item(rig, slack):
    linear = rig.simulator
    await save(rig, events=EVERYTHING)
    first = linear.create_issue("RIG", title="Step the mast")
    await rig.deliver()
    await collect(rig)
    linear.edit_issue(first, progress="started", assignee="dana")
    linear.create_issue("RIG", title="Bend on the sails")
    await rig.deliver()
    await collect(rig)
    assert await send_due(rig) == 0

    await send_all(rig)

    [[heading, one, two]] = slack.shown
    assert (heading, two) == ("Rigging", "RIG-2 Bend on the sails: opened")
    subject, phrases = one.split(": ")
    assert subject == "RIG-1 Step the mast"
    assert set(phrases.split("; ")) == {"opened", "assigned to Dana", "moved to In progress"}
    assert await outcomes(rig) == [("SENT", None)]


async def test_a_burst_that_never_goes_quiet_is_sent_all_the_same(rig, slack):
    await save(rig, events=["OPENED"])
    for _ in range(2):
        await rig.sql("UPDATE write_back SET created_at = created_at - interval '12 hours'")
        rig.simulator.create_issue("RIG")
        await rig.deliver()
        await collect(rig)
    assert await send_due(rig) == 1
    assert [line[:5] for line in slack.shown[0][1:3]] == ["RIG-1", "RIG-2"]


async def test_a_large_burst_counts_what_it_cannot_list_and_says_where_the_rest_is(
    rig, slack, receiver
):
    await save(rig, events=["OPENED"])
    await save(rig, name="Feed", destination="webhook", events=["OPENED"])
    for count in (70, 50):
        for _ in range(count):
            rig.simulator.create_issue("RIG")
        await rig.sync()
        await collect(rig)
    await send_all(rig)

    [lines], [request] = slack.shown, receiver.taken
    assert (len(lines), lines[-1]) == (17, "and 105 more updates")
    data = request.json["data"]
    assert (len(data["notices"]), data["counts"]) == (100, {"OPENED": 120})
    in_the_api = await events(rig, after=data["after"], kinds=["OPENED"], news=True)
    assert len(in_the_api) == 120
    assert [x["eventId"] for x in data["notices"]] == [x["id"] for x in in_the_api[:100]]


async def test_a_cold_start_a_backfill_a_reread_and_a_recompute_tell_nothing(
    rig_for, notifying, slack
):
    rig = await rig_for(linear := LinearSimulator(), github := GitHubSimulator(), **notifying)
    await save(rig, events=EVERYTHING, reviewWaitHours=1, failingScopes=True)
    linear.create_issue("RIG", progress="started", assignee="dana", at=ago(linear, hours=1))
    linear.create_issue("RIG", progress="done", at=ago(linear, days=200))
    let_pass(github, days=-3)
    github.request_review(github.open_pull("acme/web"), "lee")
    let_pass(github, days=3)

    await rig.sync()
    await collect(rig)
    await rig.query('mutation { backfill(since: "2000-01-01T00:00:00Z") { __typename } }')
    await asyncio.gather(*(OnePass(worker).sync() for worker in rig.workers))
    await rig.sql("UPDATE item SET selection = 0, digest = ''")
    await rig.sync(full=True)
    await rig.query(NEW_STATUS_RULE)
    await send_all(rig)

    assert {each["item"]["key"] for each in await events(rig)} == {"RIG-1", "RIG-2", "acme/web#1"}
    assert (await sent(rig), list(slack.requests)) == ([], [])
    linear.create_issue("RIG", title="New")
    await rig.deliver()
    await send_all(rig)
    assert slack.shown == [["Rigging", "RIG-3 New: opened"]]


async def test_a_rule_tells_only_of_its_kinds_and_of_its_filters_items(rig, slack):
    linear = rig.simulator
    linear.create_issue("RIG", title="From before the rule", labels=["Bug"])
    await rig.deliver()
    await save(rig, events=["OPENED"], filter={"labels": [" BUG"], "without": ["ASSIGNEE"]})
    wanted = linear.create_issue("RIG", title="Leaks", labels=["Bug"])
    linear.create_issue("RIG", title="No label")
    linear.create_issue("RIG", title="Has an assignee", labels=["Bug"], assignee="dana")
    await rig.deliver()
    linear.edit_issue(wanted, progress="started")
    await rig.deliver()
    await send_all(rig)
    assert slack.shown == [["Rigging", "RIG-2 Leaks: opened"]]


async def test_a_filter_follows_its_team_through_a_merge(rig, slack):
    await rig.query("mutation { importTeams { id } }")
    other = rig.simulator.scope_names[1]
    await save(rig, events=["OPENED"], filter={"teams": ["rig"]})
    teams = {x["key"]: x["id"] for x in (await rig.query("{ teams { id key } }"))["teams"]}
    assert (await rules(rig))[0]["filter"] == {"teams": [teams["RIG"]]}
    rig.simulator.create_issue(other, title="Not yet its team's")
    await rig.deliver()
    await collect(rig)
    await rig.query(MERGE, team=teams["RIG"], into=teams[other])
    rig.simulator.create_issue(other, title="Now it is")
    await rig.deliver()
    await send_all(rig)
    assert slack.shown == [["Rigging", f"{other}-2 Now it is: opened"]]


@pytest.mark.parametrize(
    "title",
    [
        "<!channel> <!here|here> <@U012AB3CD> <!subteam^S1> <#C1>",
        "@channel @here _@everyone",
        "<https://evil.example|click> *bold* `code` &amp;",
        "One\nRIG-9 Two: merged",
    ],
)
async def test_a_title_stays_text(rig, slack, title):
    await save(rig, name="<!channel>", events=["OPENED"])
    rig.simulator.create_issue("RIG", title=title)
    await rig.deliver()
    await send_all(rig)

    assert slack.mentions == []
    [[_, line]] = slack.shown
    assert line.replace("\u2060", "") == f"RIG-1 {' '.join(title.split())}: opened"
    assert not {"<", ">"} & set(slack.taken[0].json["text"])


async def test_a_webhook_is_signed_in_the_standard_form(rig, receiver):
    id = await save(rig, destination="webhook", events=["OPENED", "MOVED"])
    issue = rig.simulator.create_issue("RIG", title="Größe <b> \U0001f6a2")
    await rig.deliver()
    rig.simulator.edit_issue(issue, progress="started")
    await rig.deliver()
    await send_all(rig)

    [request] = receiver.taken
    payload = Webhook(SECRET).verify(request.body, request.headers)
    with pytest.raises(WebhookVerificationError):
        Webhook(b"another key").verify(request.body, request.headers)
    assert payload["type"] == "laneway.news"
    assert payload["data"]["rule"] == {"id": id, "name": "Rigging"}
    item, event = await rig.issue("RIG-1", "id key title url provider"), (await events(rig))[-1]
    assert payload["data"]["notices"][-1] == {
        "kind": "MOVED",
        "at": event["at"],
        "eventId": event["id"],
        "from": event["from"],
        "to": "IN_PROGRESS",
        "item": item | {"kind": "ISSUE"},
    }


async def test_an_item_that_is_erased_before_the_sending_has_no_title(rig, slack):
    await save(rig, events=["OPENED"])
    id = rig.simulator.create_issue("RIG", title="Zanzibar")
    await rig.deliver()
    await collect(rig)
    assert not await rig.sql("SELECT FROM write_back each WHERE each::text ILIKE '%zanzibar%'")
    rig.simulator.delete_issue(id)
    await rig.deliver()
    await send_all(rig)
    assert slack.shown == [["Rigging", "RIG-1: opened"]]


async def test_nothing_is_sent_of_a_scope_that_is_removed_before_the_sending(rig, slack):
    await save(rig, events=["OPENED"])
    rig.simulator.create_issue("RIG")
    await rig.deliver()
    await collect(rig)
    [[scope_id]] = await rig.sql("SELECT id::text FROM scope WHERE repo = 'RIG'")
    await rig.query(REMOVE, id=scope_id)
    await send_all(rig)
    assert await outcomes(rig) == [("DROPPED", "what it was to tell no longer holds")]
    assert not slack.requests


async def test_an_agent_that_needs_a_person_comes_first_in_any_burst(
    agent_rig_with, notifying, slack
):
    agent_rig = await agent_rig_with(ingest=notifying)
    rig = agent_rig.rig
    await save(rig, events=["OPENED", "AGENT_BLOCKED"], digest={})
    for _ in range(20):
        rig.simulator.create_issue("RIG")
    await agent_rig.ticket(title="Caulk the hull")
    await agent_rig.run("BLOCKED", reason=["No access."])
    await agent_rig.settled()
    await send_all(rig)
    await rig.sql("UPDATE notification_rule SET digest_due_at = now()")
    await send_all(rig)

    news, digest = slack.shown
    assert news[1] == "RIG-21 Caulk the hull: opened; Ryo needs a person (No access.)"
    assert digest[1:3] == [
        "Agents that need a person (1)",
        "RIG-21 Caulk the hull: Ryo needs a person (No access.)",
    ]


async def test_two_processes_that_collect_at_once_tell_each_event_once(rig, slack):
    await save(rig, events=["OPENED"])
    for _ in range(5):
        rig.simulator.create_issue("RIG")
        await rig.deliver()
        await asyncio.gather(*(collect(rig) for _ in range(3)))
    await asyncio.gather(*(send_all(rig) for _ in range(3)))
    [lines] = slack.shown
    assert [line.split()[0] for line in lines[1:]] == [f"RIG-{n}" for n in range(1, 6)]


async def test_an_event_that_takes_an_item_out_of_a_filter_is_told(github_rig, slack):
    rig, github = github_rig, github_rig.simulator
    await save(rig, events=["REVIEWED", "MERGED"], filter={"reviewers": ["kim"], "search": "sail"})
    pulls = [github.open_pull("acme/web", title=title) for title in ("Sail", "Sail", "Keel")]
    for id, reviewer in zip(pulls, ("kim", "lee", "kim"), strict=True):
        github.request_review(id, reviewer)
        await rig.deliver()
        github.review(id, reviewer, "approved")
        await rig.deliver()
    github.close_pull(pulls[0], merged=True)
    await rig.deliver()
    await send_all(rig)
    assert slack.shown == [["Rigging", "acme/web#1 Sail: reviewed, and approved"]]


@pytest.mark.parametrize("named", ["ACME/web", "acme/*"])
async def test_a_filter_follows_its_scope_through_a_rename(github_rig, slack, named):
    rig, github = github_rig, github_rig.simulator
    await save(rig, events=["OPENED"], filter={"repos": [named]})
    github.rename_scope("acme/web", "acme/site")
    await rig.sync(full=True)
    github.create_issue("acme/site", title="Moved in")
    await rig.deliver()
    await send_all(rig)
    assert slack.shown == [["Rigging", "acme/site#1 Moved in: opened"]]
