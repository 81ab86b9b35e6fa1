"""A link made by hand names an issue that exists, says what it replaces, and can be undone."""

import asyncio
from datetime import timedelta

import pytest
from aiohttp import web

from ingest.reads import lookup
from tests.ingest.pipeline.links.steps import PULL, edit_link, links, shown


@pytest.fixture
async def pull(rig, linear, github):
    """It closes RIG-1 by its title."""
    linear.create_issue("RIG")
    id = github.open_pull("acme/web", title="RIG-1")
    await rig.deliver()
    return id


async def test_what_no_provider_has_as_an_issue_is_refused(rig, linear, github, pull):
    deleted = linear.create_issue("RIG")
    await rig.deliver()
    linear.delete_issue(deleted)
    await rig.deliver()
    github.open_pull("acme/api")
    for typed, said in {
        "RIG-333": "RIG-333 does not exist at Linear",
        "WEB-333": "WEB-333 does not exist at Linear",
        "RGI-1": "RGI-1 does not exist at Linear",
        "https://linear.app/another/issue/RIG-1/login": "does not exist at Linear",
        "acme/web#99": "acme/web#99 does not exist at GitHub",
        "acme/nothing#1": "acme/nothing#1 does not exist at GitHub",
        "https://acme.atlassian.net/browse/PAY-1": "no provider that could have",
        "RIG-2": "RIG-2 is no longer at its provider",
        "acme/api#1": "acme/api#1 is a pull request",
    }.items():
        [refusal] = await edit_link(rig, "link", typed)
        assert said in refusal
    assert await links(rig) == ["TEXT CLOSES RIG-1"]


async def test_an_issue_that_was_not_read_yet_is_fetched_and_replaces_the_others(rig, linear, pull):
    assert await edit_link(rig, "link", "RIG-2") != []
    linear.create_issue("RIG", progress="backlog", at=linear.now() - timedelta(days=200))
    assert await edit_link(rig, "link", "rig-2") == []
    await rig.drain()
    assert (await shown(rig, "RIG-1"), await shown(rig, "RIG-2")) == ([], [PULL])
    assert (await rig.pull(PULL, "links { targetRef replaced }"))["links"] == [
        {"targetRef": "RIG-1", "replaced": True},
        {"targetRef": "RIG-2", "replaced": False},
    ]


async def test_a_link_into_a_scope_that_is_not_mirrored_waits_for_it(rig, linear, pull):
    linear.create_issue("WEB")
    assert await edit_link(rig, "link", "WEB-1") == []
    await rig.drain()
    assert await links(rig) == ["EXPLICIT CLOSES WEB-1?", "TEXT CLOSES RIG-1"]
    assert await shown(rig, "RIG-1") == [PULL]
    await rig.connector.scopes.set_enabled("WEB", enabled=True)
    await rig.sync()
    assert await shown(rig, "WEB-1") == [PULL]


async def test_a_provider_that_does_not_answer_is_not_said_to_lack_it(
    rig, linear, pull, monkeypatch
):
    async def fail(_):
        return web.Response(status=503)

    async def hang(_):
        await asyncio.Event().wait()

    linear.create_issue("RIG")
    for linear.before in (fail, hang):
        [refusal] = await edit_link(rig, "link", "RIG-2")
        assert refusal.startswith("Linear could not be asked whether RIG-2 exists")
        monkeypatch.setattr(lookup, "CHECK_SECONDS", 0.05)
    assert await edit_link(rig, "link", "RIG-1") == [], "a mirrored issue needs no provider"


async def test_a_waiting_link_whose_key_went_to_a_pull_request_can_be_undone(rig, github, pull):
    await edit_link(rig, "link", "RIG-1")
    await rig.sql(
        "UPDATE link SET other_key = 'acme/api#1', other_host = '', other_id = NULL"
        " WHERE origin = 'EXPLICIT'"
    )
    github.open_pull("acme/api")
    await rig.deliver()
    assert await edit_link(rig, "unlink", "acme/api#1") == []
    assert await links(rig) == ["TEXT CLOSES RIG-1"]


@pytest.mark.parametrize("provider", ["jira", "gitlab"])
async def test_the_other_providers_are_asked_too(rig_for, github, provider, request):
    tracker = request.getfixturevalue(provider)
    rig = await rig_for(github, tracker)
    github.open_pull("acme/web")
    await rig.sync()
    for scope in (tracker.scope_names[0], tracker.scope_names[2]):
        key = tracker.key_of(tracker.create_issue(scope))
        assert await edit_link(rig, "link", key) == []
        [refusal] = await edit_link(rig, "link", f"{key}99")
        assert "does not exist at" in refusal
