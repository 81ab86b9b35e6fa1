"""Against a real Gitea."""

import pytest

from tests.support import eventually, running

OURS = "https://board.example.com/webhooks/gitea"
READS = ("read:user", "read:issue")


@pytest.fixture
async def organisation(gitea):
    async with running(gitea, gitea.scope_names[:2]):
        yield gitea


@pytest.fixture
def token(gitea_server):
    return gitea_server.token_for("boss", [*READS, "read:repository", "write:organization"])


def hooks_at(gitea, holder, url=OURS):
    return [hook for hook in gitea.call("GET", f"{holder}/hooks") if hook["config"]["url"] == url]


async def test_deliveries_come_through_an_installed_hook_and_a_changed_secret(
    install, organisation, token, rig_for
):
    gitea, rig = organisation, await rig_for(organisation)
    options = {"url": rig.url, "token": token}

    async def results():
        return [row["result"] for row in await rig.sql("SELECT result FROM delivery ORDER BY id")]

    await install(gitea, **options, webhook_secret="a-former-made-up-secret")
    gitea.create_issue(gitea.scope_names[0])
    assert await eventually(results) == ["BAD_SIGNATURE"]

    done = await install(gitea, **options)
    assert (done.code, "done  replace the hook of organisation" in done.out) == (0, True)
    gitea.create_issue(gitea.scope_names[0])
    assert await eventually(rig.queued) == [f"{gitea.scope_names[0]}#2"]
    assert len(hooks_at(gitea, f"orgs/{gitea.owner}", gitea.webhook_url)) == 1
    assert len(await rig.sql("SELECT FROM installed_hook")) == 1
    assert "Nothing to change." in (await install(gitea, **options)).out


async def test_a_hook_is_mended_in_place_since_only_its_secret_is_fixed(
    install, organisation, token
):
    gitea, holder = organisation, f"orgs/{organisation.owner}"
    gitea.page_cap = 1
    await install(gitea, url="https://old.example.com", token=token)
    [hook] = hooks_at(gitea, holder, "https://old.example.com/webhooks/gitea")
    spoiled = {"active": False, "events": ["fork"], "authorization_header": "Bearer for-a-proxy"}
    config = {"content_type": "form", "secret": "ignored"}
    gitea.call("PATCH", f"{holder}/hooks/{hook['id']}", spoiled | {"config": config})
    [[secret]] = gitea.server.sql("SELECT secret FROM webhook WHERE id = ?", hook["id"])
    assert secret == gitea.webhook_secret

    done = await install(gitea, token=token)
    for reason in ("it points at", "it is inactive", "it lacks the events", "it sends forms"):
        assert reason in done.out
    [mended] = hooks_at(gitea, holder)
    assert (mended["id"], mended["authorization_header"]) == (hook["id"], "Bearer for-a-proxy")
    assert "fork" in mended["events"]
    assert "Nothing to change." in (await install(gitea, token=token)).out


async def test_it_falls_back_to_repositories_and_then_to_instructions(install, organisation):
    gitea = organisation
    left = await install(gitea)
    assert (left.code, "write:organization" in left.out) == (1, True)

    token = gitea.server.token_for("boss", [*READS, "read:organization", "write:repository"])
    done = await install(gitea, [f"{gitea.owner}/*"], token=token)
    assert done.code == 0, done.out
    assert [len(hooks_at(gitea, f"repos/{name}")) for name in gitea.scope_names[:2]] == [1, 1]
    assert hooks_at(gitea, f"orgs/{gitea.owner}") == []
