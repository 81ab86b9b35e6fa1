"""Types, parents, milestones, timelines and team reviewers at GitHub."""

from datetime import UTC, datetime, timedelta

import pytest

from fixtures.github import GitHubSimulator
from tests.ingest.providers.github.steps import by_id, client_of, draft
from tests.ingest.snapshots import stored
from tests.ingest.steps import scope_row, seed

WEB = "acme/web"


async def test_deliveries_bring_a_new_parent_and_an_edited_milestone(rig):
    github = rig.simulator
    [child], [parent] = seed(github, 1), seed(github, 1, scope=1)
    github.set_milestone(child, "1.0")
    await rig.sync()

    github.set_parent(child, parent)
    await rig.deliver()
    assert await stored(rig, child, "parent_provider_id") == parent

    for name, edit, wanted in (("1.0", {"title": "2.0"}, None), ("2.0", {"closed": True}, False)):
        github.edit_milestone(WEB, name, **edit)
        await rig.deliver()
        cycle = await stored(rig, child, "cycle")
        assert (cycle["name"], cycle["active"]) == ("2.0", wanted)


@pytest.mark.parametrize("feed", ["sync", "deliver"])
async def test_no_query_has_so_many_timelines_that_github_cuts_them_short(rig, feed):
    seed(rig.simulator, 130, labels=["blocked"])
    await getattr(rig, feed)()
    lengths = await rig.sql("SELECT jsonb_array_length(history -> 'transitions') FROM item")
    assert [length for [length] in lengths] == [1] * 130


async def test_a_type_that_may_not_be_read_is_left_out_and_the_scope_says_why(rig):
    [issue] = seed(rig.simulator, 1)
    rig.simulator.set_type(issue, "Bug")
    rig.simulator.denied.add("types")
    assert await rig.sync() == {}
    assert await stored(rig, issue, "type") is None
    assert ["Issue Types" in note for note in (await scope_row(rig))["notes"]] == [True]


@pytest.mark.parametrize("denied", [set(), {"teams"}])
async def test_a_request_to_a_team_names_nobody_but_has_its_time(github, client, denied):
    pull = github.open_pull(WEB, at=github.now() - timedelta(days=1))
    github.request_review(pull, "acme/web")
    github.denied |= denied
    read = (await draft(client, github, pull)).pull
    assert (read.review_requested, read.requested_reviewers) == (True, ())
    assert datetime.now(UTC) - read.review_requested_at < timedelta(hours=1)
    assert not (await client.read([by_id(github, pull)])).notes


async def test_an_app_is_an_author_and_a_deleted_account_is_none(github, client):
    pulls = [github.open_pull(WEB, author=author) for author in ("renovate[bot]", None)]
    by_app, by_nobody = [(await draft(client, github, each)).pull.author for each in pulls]
    assert (by_app.identity, by_nobody) == ("github:renovate[bot]", None)


async def test_an_enterprise_server_gives_those_of_the_newer_fields_that_it_has(http_context):
    async with GitHubSimulator("git.example.com") as github:
        github.add_scope(WEB)
        parent, child = seed(github, 2)
        github.set_parent(child, parent)
        github.set_type(child, "Bug")
        github.block(child, parent)
        github.remove_fields("issueType")
        client = client_of(github, http_context)

        read = await draft(client, github, child)
        [envelope] = (await client.read([by_id(github, child)])).items

        assert (read.type, read.parent_provider_id) == (None, parent)
        assert len(envelope.raw["blockedBy"]["nodes"]) == 1
        assert [call.name for call in github.calls].count("IssueFields") == 1


async def test_an_issue_whose_timeline_fails_is_stored_without_a_history(rig):
    [issue] = seed(rig.simulator, 1, labels=["blocked"])
    rig.simulator.issue(issue).failing.add("timelineItems")
    assert await rig.sync() == {}
    assert await stored(rig, issue, "history") is None
    assert ["timelines" in note for note in (await scope_row(rig))["notes"]] == [True]
