"""The commands, as real processes, with nothing between them and a real Gitea."""

from functools import partial

from tests.process import laneway, serving
from tests.support import eventually, running

CARD = '{ issue(ref: "RIG-1") { pullRequests { key lane checks review } } }'


def direct(gitea):
    return gitea.environment() | {"LANEWAY_GITEA_URL": gitea.server.url}


async def test_a_pull_request_is_followed_from_its_opening_to_its_merge(
    gitea, shop, linear, database_url
):
    async with running(gitea), running(linear):
        linear.create_issue("RIG", progress="started")
        env = direct(gitea) | linear.environment() | {"LANEWAY_DATABASE_URL": database_url}
        scopes = ("--forge-gitea-repos", shop, "--forge-linear-teams", "RIG")
        assert (await laneway("sync", *scopes, env=env)).code == 0
        async with serving("serve", *scopes, env=env) as server:
            gitea.add_hook(f"{server.url}/webhooks/gitea")

            async def card_shows(lane, checks, review):
                pulls = (await server.query(CARD))["issue"]["pullRequests"]
                assert pulls == [
                    {"key": f"{shop}#1", "lane": lane, "checks": checks, "review": review}
                ]
                return True

            pull = gitea.open_pull(shop, title="Mend the totals", body="Fixes RIG-1")
            await eventually(partial(card_shows, "IN_PROGRESS", "NONE", "NONE"))
            gitea.set_checks(pull, "failure")
            await eventually(partial(card_shows, "IN_PROGRESS", "FAILURE", "NONE"))
            gitea.set_checks(pull, "success")
            gitea.review(pull, "lee", "approved")
            await eventually(partial(card_shows, "READY", "SUCCESS", "APPROVED"))
            gitea.close_pull(pull, merged=True)
            await eventually(partial(card_shows, "MERGED", "SUCCESS", "APPROVED"))

            verified = await laneway("verify", env=env)
            assert verified.code == 0, verified.out
    assert gitea.calls == []
    assert "Traceback" not in server.log


async def test_doctor_names_a_wrong_hook_and_a_private_address(gitea, shop, database_url):
    async with running(gitea):
        [owners] = [
            team["id"]
            for team in gitea.call("GET", f"orgs/{gitea.owner}/teams")
            if team["name"] == "Owners"
        ]
        gitea.call("PUT", f"teams/{owners}/members/mirror")
        config = {"url": "http://localhost/webhooks/gitea", "content_type": "form"}
        gitea.add_hook("", config=config, events=["issues"], active=False)
        done = await laneway(
            *("doctor", "--database-url", database_url, "--public-url", "http://localhost"),
            *("--forge-gitea-repos", f"{shop},{gitea.owner}/nothing"),
            env=direct(gitea),
        )
    assert done.code == 1
    for line in (
        "ok    the credential acts as mirror",
        f"ok    repository {shop}: readable",
        f"FIX   repository {gitea.owner}/nothing: not found",
        f"FIX   the webhook of {gitea.owner} is not active",
        "must send application/json",
        "lacks the events Repository, Statuses,",
        "ALLOWED_HOST_LIST",
    ):
        assert line in done.out
    assert gitea.server.token not in done.out + done.err


async def test_a_hook_that_sends_forms_is_told_so(rig, gitea, shop):
    config = {"url": rig.simulator.webhook_url, "content_type": "form"}
    gitea.add_hook("", config=config | {"secret": gitea.webhook_secret})
    gitea.create_issue(shop)

    async def refusals():
        return [row[0] for row in await rig.sql("SELECT detail FROM delivery")]

    assert "application/json" in (await eventually(refusals))[0]
