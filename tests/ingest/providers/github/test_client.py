from datetime import timedelta

import pytest
from aiohttp import web

from fixtures.github import GitHubSimulator
from fixtures.github.world import Thread
from ingest.errors import ProviderError
from ingest.providers.github.translate import snapshot_from
from model.items.item import CheckState, Person, Stage
from model.items.keys import ScopeName
from model.sync.walk import Window
from tests.ingest.providers.github.steps import by_id, by_key, client_of, draft, segment

# A client asks these before its first read.
OF_THE_OWNER = ["OwnersProjects", "OwnersIssueFields"]


def ago(github, **time):
    return github.now() - timedelta(**time)


async def test_an_issue_is_translated(github, client):
    issue = github.create_issue(
        "acme/web", title="Slow", body="Very", labels=["perf", "bug"], assignee="Dana"
    )
    github.issue(issue).author = "renovate[bot]"
    read = await draft(client, github, issue)
    assert (read.provider_id, str(read.key), read.title, read.body, read.url) == (
        issue,
        "acme/web#1",
        "Slow",
        "Very",
        "https://github.com/acme/web/issues/1",
    )
    assert read.scope_provider_id == str(github.repository("acme/web").id)
    assert (read.labels, read.assignees) == (("bug", "perf"), (Person("Dana", "github:dana"),))
    assert (read.forge_account, read.stage, read.pull) == ("renovate[bot]", Stage.OPEN, None)


@pytest.mark.parametrize(
    ("reason", "stage"),
    [
        ("COMPLETED", Stage.COMPLETED),
        (None, Stage.COMPLETED),
        ("NOT_PLANNED", Stage.CANCELLED),
        ("DUPLICATE", Stage.CANCELLED),
    ],
)
async def test_why_an_issue_closed_sets_its_stage(github, client, reason, stage):
    issue = github.create_issue("acme/web", progress="done")
    github.issue(issue).state_reason = reason
    read = await draft(client, github, issue)
    assert (read.stage, read.closed_at) == (stage, read.updated_at)


async def test_a_listing_a_read_by_id_and_a_read_by_key_agree(github, client):
    ids = [github.create_issue("acme/web", labels=["a"]), github.open_pull("acme/web")]
    github.set_checks(ids[1], "failure")
    scope = await client.find_scope(ScopeName("acme/web"))
    listed, _ = await segment(client)
    readings = [
        await client.read([by_id(github, id) for id in ids]),
        await client.read([by_key("acme/web#1"), by_key("acme/web#2")]),
    ]
    first, second = ([*map(snapshot_from, each.items)] for each in readings)
    assert first == second
    assert [each.handle for each in first] == listed.listed
    assert {each.handle.scope for each in first} == {scope}


async def test_a_miss_is_gone_a_refusal_is_set_aside_and_the_rest_is_read(github, client):
    kept, deleted, secret = (github.create_issue("acme/web") for _ in range(3))
    handles = [by_id(github, id) for id in (kept, deleted, secret)]
    handles += map(by_key, ["acme/web#99", "acme/timeout#1", "acme/web#3"])
    github.delete_issue(deleted)
    github.denied.add(secret)

    reading = await client.read(handles)

    assert [each.handle.provider_id for each in reading.items] == [kept]
    assert [each.handle for each in reading.gone] == [handles[1], handles[3], handles[4]]
    assert [each.handle for each in reading.aside] == [handles[2], handles[5]]
    assert "give the credential read access" in reading.aside[0].error
    assert [call.name for call in github.calls] == [*OF_THE_OWNER, "ReadIssues", "ReadByKey"]


async def test_an_item_that_a_listing_refuses_is_left_out_with_a_note(github, client):
    github.create_issue("acme/web")
    github.denied.add(github.create_issue("acme/web"))
    taken, numbers = await segment(client)
    assert numbers == [1]
    assert ["Some items are left out" in note for note in taken.notes] == [True]


async def test_long_lists_are_read_to_their_ends_for_many_items_at_once(github, client):
    pulls = [github.open_pull("acme/web") for _ in range(6)]
    for pull in pulls:
        github.pull(pull).labels = [f"label {n}" for n in range(130)]
        github.pull(pull).threads = [Thread(resolved=n < 60) for n in range(61)]
        for n in range(55):
            github.run_check(pull, f"job {n}", "failure" if n == 54 else "success")

    reading = await client.read([by_id(github, pull) for pull in pulls])

    seen = {
        (len(each.labels), each.pull.unresolved_threads, each.pull.checks)
        for each in map(snapshot_from, reading.items)
    }
    assert (len(reading.items), seen) == (6, {(130, 1, CheckState.FAILURE)})
    asked = [*OF_THE_OWNER, "ReadById", *["More"] * 4, "MergeStates"]
    assert [call.name for call in github.calls] == asked


async def test_a_long_list_whose_cursor_repeats_is_an_error(github, client):
    issue = github.create_issue("acme/web", labels=[f"label {n}" for n in range(21)])

    async def stuck(call):
        labels = {"nodes": [], "pageInfo": {"hasNextPage": True, "endCursor": "same"}}
        if call.name == "More":
            return web.json_response({"data": {"at0": {"labels": labels}}})
        return None

    github.before = stuck
    with pytest.raises(ProviderError, match="labels says hasNextPage"):
        await client.read([by_id(github, issue)])


async def test_a_cold_walk_takes_what_is_open_or_recent(github, client):
    old, recent = ago(github, days=90), ago(github, days=2)
    for at in (old, recent):
        github.create_issue("acme/web", at=at)
        github.create_issue("acme/web", at=at, progress="done")
        github.open_pull("acme/web", at=at)
        github.pull(github.open_pull("acme/web", at=at)).state = "MERGED"
    for ids_only in (False, True):
        _, numbers = await segment(client, Window(ago(github, days=30), True, ids_only))
        assert numbers == [1, 3, 5, 6, 7, 8]


async def test_a_walk_of_changes_stops_at_the_first_older_pull_request(github, client):
    since = ago(github, hours=1)
    for hours in range(40, 1, -1):
        github.open_pull("acme/web", at=ago(github, hours=hours))
    github.open_pull("acme/web", at=since)
    github.create_issue("acme/web", at=since)
    _, numbers = await segment(client, Window(since))
    assert (numbers, github.count("listing")) == ([40, 41], 2)


@pytest.mark.parametrize("create", ["create_issue", "open_pull"])
async def test_a_walk_whose_cursor_is_refused_goes_on_from_its_time(github, client, create):
    github.page_cap = 3
    for n in range(12):
        getattr(github, create)("acme/web", at=ago(github, minutes=60 - n))
    first, taken = await segment(client, size=9)
    github.cursor_epoch += 1
    second, rest = await segment(client, first.walk)
    assert (taken, rest, second.done) == ([*range(4, 13)], [*range(1, 7)], True)


async def test_a_page_that_times_out_is_asked_for_smaller(github, client):
    for _ in range(60):
        github.create_issue("acme/web")

    async def time_out_once(call):
        if call.purpose == "listing" and github.count("listing") == 1:
            message = "Something went wrong. This may be the result of a timeout."
            return web.json_response({"data": None, "errors": [{"message": message}]}, status=502)
        return None

    github.before = time_out_once
    _, numbers = await segment(client)
    assert len(numbers) == 60
    assert [call.name for call in github.calls].count("ListIssues") == 3


async def test_a_repository_is_followed_when_another_takes_its_old_name(github, client):
    scope = await client.find_scope(ScopeName("acme/web"))
    github.rename_scope("acme/web", "acme/Shop")
    assert await client.find_scope(scope) == ScopeName("acme/shop", scope.provider_id)
    github.add_scope("acme/web")
    assert await client.find_scope(scope) == ScopeName("acme/shop", scope.provider_id)
    github.remove_scope("acme/shop")
    assert await client.find_scope(scope) is None


async def test_an_owner_stands_for_all_its_repositories(github, client):
    github.page_cap = 2
    github.add_scope("other/web")
    assert [each.repo for each in await client.scopes_under("acme")] == [*github.scope_names]
    with pytest.raises(ProviderError, match="no user or organisation amce"):
        await client.scopes_under("amce")


async def test_the_primary_limit_is_waited_out_before_it_is_hit(github, client):
    github.points_per_window, github.window_seconds = 2, 1
    github.skew = timedelta(hours=-5)
    for _ in range(3):
        assert await client.whoami() == "laneway"
    assert github.refused_for_budget == 0


async def test_a_budget_that_others_have_spent_is_waited_out(github, client):
    github.window_seconds = 1
    await client.whoami()
    github.points_spent = github.points_per_window
    assert await client.whoami() == "laneway"
    assert github.refused_for_budget <= 1


async def test_an_enterprise_server_is_asked_nothing_that_it_does_not_know(http_context):
    async with GitHubSimulator("git.example.com") as github:
        github.add_scope("acme/web")
        blocked, blocker = github.create_issue("acme/web"), github.create_issue("acme/web")
        github.block(blocked, blocker)
        github.remove_fields("blockedBy", "blocking", "parent", "issueType")
        client = client_of(github, http_context)
        scope = await client.find_scope(ScopeName("acme/web"))
        github.rename_scope("acme/web", "acme/shop")
        github.add_scope("acme/web")

        [envelope] = (await client.read([by_id(github, blocked)])).items

        assert "blockedBy" not in envelope.raw
        assert snapshot_from(envelope).url == "https://git.example.com/acme/shop/issues/1"
        assert (await client.find_scope(scope)).repo == "acme/shop"
