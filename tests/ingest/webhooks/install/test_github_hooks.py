import pytest
from aiohttp import web
from cryptography.hazmat.primitives import serialization as pem
from cryptography.hazmat.primitives.asymmetric import rsa

from fixtures.github import GitHubSimulator
from fixtures.github.hook_api import APP
from tests.support import running

OURS = "https://board.example.com/webhooks/github"
REPOSITORIES = ["acme/web", "acme/api", "acme/docs"]


@pytest.fixture
async def github():
    async with running(GitHubSimulator()) as simulator:
        yield simulator


def targets(github):
    return sorted(hook.target for hook in github.hooks.all)


async def test_a_thousand_repositories_cost_three_requests(install, github):
    github.hooks.rights["acme"] = "write"
    done = await install(github, ["acme/*", *(f"acme/r{n}" for n in range(1000))])
    assert (done.code, targets(github), len(github.calls)) == (0, ["acme"], 3)


async def test_a_form_hook_and_one_without_its_secret_are_mended(install, github):
    github.hooks.rights["acme"] = "write"
    await install(github)
    [hook] = github.hooks.all
    hook.settings["content_type"], hook.secret = "form", None
    assert "it sends forms; it has no secret" in (await install(github)).out
    assert (hook.settings["content_type"], hook.secret) == ("json", github.webhook_secret)


async def test_a_persons_repositories_each_get_a_hook_where_that_is_allowed(install, github):
    github.world.people.add("acme")
    github.hooks.rights = dict.fromkeys(["acme", "acme/web", "acme/api"], "write")
    done = await install(github, ["acme/*", "acme/web", "acme/typo"])
    assert (done.code, targets(github)) == (1, ["acme/api", "acme/web"])
    assert "or to each of: acme/docs\n" in done.out
    assert "FAIL  acme/typo: not found" in done.out
    assert "no one hook covers acme/*" in done.out


async def test_only_an_organisations_hook_is_asked_for_the_events_of_projects(install, github):
    github.add_scope("other/web")
    github.hooks.rights = dict.fromkeys(["acme", "other/web"], "write")
    assert (await install(github, ["acme/web", "other/web"])).code == 0
    asked = {hook.target: "projects_v2_item" in hook.events for hook in github.hooks.all}
    assert asked == {"acme": True, "other/web": False}


async def test_a_former_name_leads_to_the_repository(install, github):
    github.rename_scope("acme/web", "acme/site")
    github.hooks.rights["acme/site"] = "write"
    assert (await install(github, ["acme/web", "acme/site"])).code == 0
    assert targets(github) == ["acme/site"]


async def test_a_refused_organisation_hook_leads_to_a_second_question(install, github):
    github.hooks.rights = {"acme": "read"} | dict.fromkeys(REPOSITORIES, "write")
    answers = [True, False, True, True]
    assert (await install(github, confirm=lambda: answers.pop(0))).code == 1
    assert targets(github) == []
    assert (await install(github, confirm=lambda: answers.pop(0))).code == 0
    assert (targets(github), answers) == (["acme/api", "acme/web"], [])


async def test_a_mend_that_is_refused_is_left_to_do_by_hand(install, github):
    github.hooks.rights["acme"] = "read"
    github.hooks.add("acme", OURS)
    left = await install(github)
    assert left.code == 1
    assert "HAND  mend the hook of organisation acme" in left.out


async def test_hooks_that_a_wider_one_has_overtaken_still_get_a_new_secret(install, github):
    github.hooks.rights = dict.fromkeys(REPOSITORIES, "write")
    await install(github)
    github.hooks.rights["acme"] = "write"
    await install(github, webhook_secret="another-made-up-secret")
    assert [hook.secret for hook in github.hooks.all] == ["another-made-up-secret"] * 3
    github.calls.clear()
    await install(github, webhook_secret="another-made-up-secret")
    assert len(github.calls) == 2


async def test_an_outage_is_no_reason_to_fall_back_or_to_ask_for_ever(install, github):
    async def fail(call):
        return web.Response(status=503) if "/hooks" in call.name else None

    github.hooks.rights = dict.fromkeys(REPOSITORIES, "write")
    github.before = fail
    failed = await install(github, [*REPOSITORIES, *(f"owner{n}/web" for n in range(50))])
    assert (failed.code, failed.out.count("FAIL")) == (1, 3)
    assert not any("/repos/" in call.name for call in github.calls)


async def test_an_enterprise_server_is_not_asked_for_an_event_that_it_lacks(install):
    async with running(GitHubSimulator("github.example.com")) as github:
        github.hooks.rights["acme"] = "write"
        assert (await install(github)).code == 0
        assert "Nothing to change." in (await install(github)).out


async def test_an_apps_hook_is_configured_and_its_events_are_left_to_do(install, github):
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    private = key.private_bytes(pem.Encoding.PEM, pem.PrivateFormat.PKCS8, pem.NoEncryption())
    public = key.public_key().public_bytes(pem.Encoding.PEM, pem.PublicFormat.SubjectPublicKeyInfo)
    github.app_public_key, github.installations = public.decode(), {"acme": 7}
    app = {"app_id": github.app_id, "app_private_key": private.decode()}

    assert "marked Active" in (await install(github, **app)).out

    hook = github.hooks.add(APP, "https://staging.example.com/webhooks/github", events=["issues"])
    assert "can have only one hook" in (await install(github, **app)).out
    assert github.hooks.writes == 0

    hook.url = ""
    left = await install(github, **app)
    assert (left.code, hook.url, hook.secret) == (1, OURS, github.webhook_secret)
    assert "subscribe to: Check runs; Check suites; Issue comments; Issue dependencies; La" in (
        left.out
    )

    assert "Projects v2" not in left.out
    github.app_permissions["organization_projects"] = "read"
    assert "Projects v2 items; Projects v2" in (await install(github, **app)).out

    hook.events = ["*"]
    assert ((await install(github, **app)).code, github.hooks.writes) == (0, 1)
