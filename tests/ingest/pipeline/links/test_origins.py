"""Each origin, its trust gate, and which of several counts."""

import asyncio

import pytest

from fixtures.github import GitHubSimulator
from fixtures.linear import LinearSimulator
from tests.ingest.pipeline.links.steps import PULL, arrive, edit_link, links, shown

URL = "https://linear.app/acme/issue/RIG-{}/login"


@pytest.mark.parametrize("order", ["issues first", "pull requests first", "at once", "by sweep"])
async def test_every_origin_links_in_any_order_of_arrival(rig, linear, github, order):
    issues = [linear.create_issue("RIG") for _ in range(5)]
    linear.attach(issues[0], github.url_of(github.open_pull("acme/web")))
    github.link_back(github.open_pull("acme/web"), URL.format(2))
    github.open_pull("acme/web", title="RIG-3 Login")
    github.open_pull("acme/web", body="Closes rig-4")
    github.open_pull("acme/web", branch="dana/rig-5-login")
    # The first to arrive must not bring the others in by a read on demand.
    await rig.sql("UPDATE scope SET watermark = NULL")

    if order == "by sweep":
        await rig.sync()
    elif order == "at once":
        await asyncio.gather(linear.deliver(), github.deliver())
        await asyncio.gather(*(worker.queue_worker.until_quiet() for worker in rig.workers))
    else:
        first, second = (linear, github) if order == "issues first" else (github, linear)
        await arrive(rig, first)
        assert len(await rig.board()) == 5
        await arrive(rig, second)

    origins = [
        "ATTACHMENT CLOSES",
        "LINKBACK RELATES",
        "TEXT CLOSES",
        "TEXT CLOSES",
        "BRANCH CLOSES",
    ]
    for n, origin in enumerate(origins, start=1):
        assert await shown(rig, f"RIG-{n}") == [f"acme/web#{n}"]
        assert await links(rig, f"acme/web#{n}") == [f"{origin} RIG-{n}"]


async def test_an_attachment_needs_an_integration_and_a_trusted_host(rig, linear, github):
    url = github.url_of(github.open_pull("acme/web"))
    attachments = [
        (url, "github", "closes"),
        (f"{url}/files?w=1".replace("acme", "Acme"), "github", "contributes"),
        (url, "api", "closes"),
        (url.replace("github.com", "github.com.example.com"), "github", "closes"),
        (url.replace("github.com", "notgithub.com"), "github", "closes"),
        (url.replace("/pull/", "/issues/"), "github", "closes"),
    ]
    for attachment in attachments:
        linear.attach(linear.create_issue("RIG"), *attachment)
    await rig.deliver()
    assert await links(rig) == ["ATTACHMENT CLOSES RIG-1", "ATTACHMENT RELATES RIG-2"]
    assert len(await rig.sql("SELECT FROM link WHERE origin = 'ATTACHMENT'")) == 2


async def test_a_configured_host_is_trusted_and_is_not_github_com(rig_for):
    rig = await rig_for(linear := LinearSimulator(), github := GitHubSimulator("git.example.com"))
    url = github.url_of(github.open_pull("acme/web"))
    linear.attach(linear.create_issue("RIG"), url)
    linear.attach(linear.create_issue("RIG"), url.replace("git.example.com", "github.com"))
    await rig.sync()
    assert (await shown(rig, "RIG-1"), await shown(rig, "RIG-2")) == ([PULL], [])


async def test_a_link_back_is_the_bots_own_link(rig, linear, github):
    for _ in range(8):
        linear.create_issue("RIG")
    pull = github.open_pull("acme/web")
    for n in range(30):
        github.comment(pull, "lee", f"Remark {n}")
    nested = f"<details><summary>{URL.format(3)}</summary></details>"
    github.link_back(pull, URL.format(1), f"As {URL.format(2)} says. {nested} {URL.format(3)}")
    github.comment(pull, "linear-code[bot]", f"RIG-4 and {URL.format(5)}.\n> {URL.format(6)}")
    for author in ("linear", "linear-bot", "linear-app[bot]"):
        github.comment(pull, author, f"<!-- linear-linkback -->\n<p>{URL.format(7)}</p>")
    github.comment(pull, "linear[bot]", "https://linear.app/acme/review/rig-8")
    await rig.deliver()
    assert await links(rig) == ["LINKBACK RELATES RIG-1", "LINKBACK RELATES RIG-5"]


async def test_the_link_back_bots_are_a_setting(rig_for, linear, github):
    rig = await rig_for(linear, github, accounts={"github": {"linkback_bots": "relay[bot]"}})
    await rig.sync()
    pull = github.open_pull("acme/web")
    for n, author in enumerate(("linear[bot]", "relay[bot]"), start=1):
        linear.create_issue("RIG")
        github.comment(pull, author, URL.format(n))
    await rig.deliver()
    assert await links(rig) == ["LINKBACK RELATES RIG-2"]


async def test_the_highest_origin_decides_and_the_next_takes_over(rig, linear, github):
    issue = linear.create_issue("RIG")
    pull = github.open_pull("acme/web", branch="rig-1", body="Fixes RIG-1. Blocked by RIG-1.")
    github.link_back(pull, URL.format(1))
    linear.attach(issue, github.url_of(pull))
    await rig.deliver()
    assert await edit_link(rig, "link", "RIG-1") == []
    assert await links(rig) == ["EXPLICIT CLOSES RIG-1"]
    assert await edit_link(rig, "unlink", "RIG-1") == []
    assert await links(rig) == ["ATTACHMENT CLOSES RIG-1"]

    for remove, left, on_card in [
        (lambda: linear.detach(issue, github.url_of(pull)), ["LINKBACK RELATES RIG-1"], [PULL]),
        (lambda: github.delete_comment(pull), ["TEXT BLOCKED_BY RIG-1"], []),
        (lambda: github.edit_pull(pull, body=""), ["BRANCH CLOSES RIG-1"], [PULL]),
        (lambda: github.edit_pull(pull, branch="login"), [], []),
    ]:
        remove()
        await rig.deliver()
        assert (await links(rig), await shown(rig, "RIG-1")) == (left, on_card)


async def test_a_read_leaves_the_links_that_others_state(rig, linear, github):
    pull = github.open_pull("acme/web", body="Fixes RIG-2")
    linear.attach(linear.create_issue("RIG"), github.url_of(pull))
    linear.create_issue("RIG")
    await rig.deliver()
    linear.create_issue("WEB")
    await edit_link(rig, "link", "WEB-1")
    github.edit_pull(pull, body="No closing words")
    await rig.deliver()
    assert await links(rig) == ["ATTACHMENT CLOSES RIG-1", "EXPLICIT CLOSES WEB-1?"]
    assert await shown(rig, "RIG-2") == []


async def test_an_explicit_link_stands_alone_once_its_issue_is_mirrored(rig, linear, github):
    linear.create_issue("RIG")
    github.open_pull("acme/web", title="RIG-1")
    await rig.deliver()
    [refusal] = await edit_link(rig, "unlink", "RIG-1")
    assert "title or description" in refusal

    linear.create_issue("RIG")
    assert await edit_link(rig, "link", f" {URL.format(2)} ") == []
    assert await shown(rig, "RIG-1") == [PULL]
    await rig.drain()
    assert (await shown(rig, "RIG-1"), await shown(rig, "RIG-2")) == ([], [PULL])

    assert await edit_link(rig, "unlink", "rig-2") == []
    assert (await shown(rig, "RIG-1"), await shown(rig, "RIG-2")) == ([PULL], [])


async def test_githubs_own_references_are_native(rig, github):
    pull = github.open_pull("acme/web", body="Fixes acme/api#1")
    _, tied, blocker = (github.create_issue("acme/api") for _ in range(3))
    await rig.deliver()
    github.block(tied, by=blocker)
    await rig.deliver()
    github.connect(pull, tied)
    await rig.sync()

    assert await links(rig) == ["NATIVE CLOSES acme/api#1", "NATIVE CLOSES acme/api#2"]
    for key, relation, other in ((2, "BLOCKED_BY", 3), (3, "BLOCKS", 2)):
        issue = await rig.issue(f"acme/api#{key}", "links { relation targetRef }")
        assert issue["links"] == [{"relation": relation, "targetRef": f"acme/api#{other}"}]
