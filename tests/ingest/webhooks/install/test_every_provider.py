"""What the command promises of every simulated provider."""

from copy import deepcopy

import pytest
from aiohttp import web

from fixtures.github import GitHubSimulator
from fixtures.gitlab import GitLabSimulator
from fixtures.jira import JiraSimulator
from fixtures.jira.hook_api import SITE
from fixtures.linear import LinearSimulator
from fixtures.linear.hook_api import WORKSPACE
from fixtures.simulator import Outgoing
from tests.support import running

# Each with its widest target, an event that Laneway needs and one that it does not.
PROVIDERS = {
    "github": (GitHubSimulator, "acme", "issues", "release"),
    "gitlab": (GitLabSimulator, "orbit", "note_events", "tag_push_events"),
    "jira-cloud": (JiraSimulator, SITE, "issuelink_created", "sprint_started"),
    "jira-10": (lambda: JiraSimulator(data_center=True), SITE, "project_deleted", "user_created"),
    "linear": (LinearSimulator, WORKSPACE, "Attachment", "Cycle"),
}


@pytest.fixture(params=PROVIDERS)
async def provider(request):
    make, *facts = PROVIDERS[request.param]
    async with running(make()) as simulator:
        simulator.widest, simulator.needed_event, simulator.other_event = facts
        simulator.hooks.rights[simulator.widest] = "write"
        simulator.ours = f"https://board.example.com/webhooks/{simulator.name}"
        yield simulator


async def assert_settled(install, provider, **options):
    writes = provider.hooks.writes
    again = await install(provider, **options)
    assert (again.code, provider.hooks.writes) == (0, writes), again.out
    assert "Nothing to change." in again.out


async def test_it_plans_then_asks_then_creates_once(install, provider):
    dry = await install(provider, confirm=None)
    declined = await install(provider, confirm=lambda: False)
    assert (dry.code, declined.code, provider.hooks.writes) == (0, 1, 0)
    assert "plan  create the hook" in dry.out
    assert "plan  create the hook" in declined.out

    assert (await install(provider)).code == 0
    [hook] = provider.hooks.all
    assert (hook.target, hook.url) == (provider.widest, provider.ours)
    assert (hook.secret, hook.active) == (provider.webhook_secret, True)
    assert provider.needed_event in hook.events
    await assert_settled(install, provider)


async def test_each_kind_of_fault_is_mended_in_place(install, provider):
    await install(provider)
    [hook] = provider.hooks.all

    hook.active = False
    await install(provider)
    assert hook.active

    hook.events = [provider.other_event]
    assert "it lacks the events" in (await install(provider)).out
    assert {provider.needed_event, provider.other_event} <= set(hook.events)

    moved = {"url": "https://new.example.com"}
    assert f"it points at {provider.ours}" in (await install(provider, **moved)).out
    assert hook.url == f"https://new.example.com/webhooks/{provider.name}"
    assert hook.secret == provider.webhook_secret

    changed = moved | {"webhook_secret": "another-made-up-secret"}
    assert "the secret has changed" in (await install(provider, **changed)).out
    assert (provider.hooks.all, hook.secret) == ([hook], "another-made-up-secret")
    await assert_settled(install, provider, **changed)


async def test_only_our_hook_is_touched_even_on_a_later_page(install, provider):
    staging = f"https://staging.example.com/webhooks/{provider.name}?key=their-key"
    urls = (staging, f"{provider.ours}/second", "https://chat.example.com/their-key")
    others = deepcopy([provider.hooks.add(provider.widest, url, "theirs") for url in urls])
    by_hand = provider.hooks.add(provider.widest, provider.ours, "mistyped")
    provider.page_cap = 2

    done = await install(provider)
    assert provider.hooks.all == [*others, by_hand]
    assert by_hand.secret == provider.webhook_secret
    assert done.out.count("may be another Laneway's") == 1
    assert "their-key" not in done.out
    await assert_settled(install, provider)


async def test_a_create_whose_reply_is_lost_makes_no_duplicate(install, provider):
    async def lose(_):
        return web.Response(status=502) if provider.hooks.writes else None

    provider.after = lose
    lost = await install(provider)
    assert (lost.code, provider.hooks.writes) == (1, 1)
    assert "FAIL  create the hook" in lost.out

    provider.after = None
    assert (await install(provider)).code == 0
    assert len(provider.hooks.all) == 1
    await assert_settled(install, provider)


@pytest.mark.parametrize("may_list", [False, True])
async def test_without_the_right_it_says_what_to_do_by_hand(install, provider, may_list):
    provider.hooks.rights = {provider.widest: "read"} if may_list else {}
    left = await install(provider)
    assert (left.code, provider.hooks.all, left.out.count("HAND")) == (1, [], 1)
    for part in (f"URL: {provider.ours}", f"{provider.name.upper()}_WEBHOOK_SECRET", "it needs "):
        assert part in left.out
    assert "Issue" in left.out.partition("events: ")[2]
    assert "FAIL" not in left.out


async def test_an_error_that_echoes_the_secret_is_shown_without_it(install, provider):
    async def echo(_):
        # The secret straddles the place where a long message is cut.
        text = f"{'x' * 180} {provider.webhook_secret} {'x' * 60} {provider.webhook_secret}"
        errors = {"message": text, "errorMessages": [text], "errors": [{"message": text}]}
        return web.json_response(errors, status=422) if provider.hooks.writes else None

    provider.after = echo
    failed = await install(provider)
    assert failed.code == 1
    assert "[secret]" in failed.out


async def test_a_bad_credential_or_no_secret_creates_nothing(install, provider):
    unset = await install(provider, webhook_secret=None)
    assert (unset.code, provider.calls) == (1, [])
    assert f"set {provider.name.upper()}_WEBHOOK_SECRET" in unset.out

    provider.credential_expired = True
    refused = await install(provider)
    assert (refused.code, provider.hooks.writes) == (1, 0)
    assert "FAIL  the credential" in refused.out


@pytest.mark.parametrize("provider", ["github"], indirect=True)
async def test_a_failed_signature_sets_the_secret_again_once(install, provider, rig_for):
    rig = await rig_for(provider)
    await install(provider, scopes=[])
    [hook] = provider.hooks.all
    unsigned = Outgoing({}, b"{}")

    await provider.send(unsigned)
    provider.create_issue("acme/web")
    await rig.deliver()
    await assert_settled(install, provider)

    hook.secret = "changed by hand"
    assert await provider.send(unsigned) == 401
    assert "failed its signature" in (await install(provider)).out
    assert hook.secret == provider.webhook_secret
    await assert_settled(install, provider)
    [record] = await rig.sql("SELECT * FROM installed_hook")
    assert provider.webhook_secret not in str(dict(record))


@pytest.mark.parametrize("provider", ["github"], indirect=True)
async def test_a_hook_that_someone_has_pointed_elsewhere_is_theirs(install, provider):
    await install(provider)
    provider.hooks.all[0].url = staging = "https://staging.example.com/webhooks/github"
    await install(provider)
    assert [hook.url for hook in provider.hooks.all] == [staging, provider.ours]
