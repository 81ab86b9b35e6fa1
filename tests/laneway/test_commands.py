"""The commands that run once, as real processes."""

import asyncio
from datetime import UTC, datetime, timedelta

from fixtures.jira.server import GATEWAY_PATH
from model.access.roles import Exposure
from model.store.access import exposure
from tests.bench.postgres import connected
from tests.process import free_port, laneway
from tests.support import running


async def test_sync_backfill_and_verify(linear, env):
    linear.create_issue("RIG", progress="backlog", at=linear.now() - timedelta(days=90))
    edited, deleted = linear.create_issue("RIG"), linear.create_issue("RIG")

    synced = await laneway("sync", env=env)
    assert (synced.code, synced.out) == (0, "Linear RIG: 2 read\n")
    filled = await laneway("backfill", "--since", "ALL", env=env)
    assert (filled.code, filled.out) == (0, "Linear RIG: 3 read\n")

    linear.edit_issue(edited, title="Changed")
    linear.delete_issue(deleted)
    linear.create_issue("RIG")
    verified = await laneway("verify", env=env)
    assert verified.code == 1
    assert [line.split()[:2] for line in verified.out.splitlines()[1:]] == [
        *(["different", "RIG-2:"], ["extra", "RIG-3"], ["missing", "RIG-4"])
    ]


async def test_a_wrong_key_or_an_unreachable_provider_fails_with_its_cause(env):
    nowhere = f"http://127.0.0.1:{free_port()}/graphql"
    wrong = await laneway("sync", env=env | {"LINEAR_API_KEY": "lin_api_hunter2"})
    away = await laneway("doctor", env=env | {"LANEWAY_LINEAR_API_URL": nowhere})
    assert (wrong.code, away.code) == (1, 1)
    assert "LINEAR_API_KEY" in wrong.out
    assert "hunter2" not in wrong.out + wrong.err
    assert "FIX   the credential: " in away.out
    assert "locked" not in away.out
    assert "Traceback" not in wrong.err + away.err


async def test_doctor_names_each_fix_and_stores_no_scope(env, database, store):
    seen = Exposure("/webhooks/github", datetime(2026, 3, 4, 5, 6, tzinfo=UTC))
    await exposure.record(store, seen)
    flags = ("--forge-linear-teams", "rig,nope", "--public-url", "https://board.example.com")
    done = await laneway("doctor", *flags, env=env)
    assert done.code == 1
    assert "FIX   Laneway has locked itself" in done.out
    assert "at /webhooks/github on 2026-03-04 05:06 UTC" in done.out
    assert "ok    team RIG: readable" in done.out
    assert "FIX   team NOPE: not found" in done.out
    assert "https://board.example.com/webhooks/linear" in done.out
    assert "not connected: set GITLAB_TOKEN" in done.out
    assert "sweeps come every 90 s until deliveries come, and take 0.0% of the budget" in done.out
    async with connected(database.url) as connection:
        assert not await connection.fetch("SELECT FROM scope")


async def test_bad_input_is_refused_in_a_sentence(env):
    cases = {
        ("serve", "--prot", "1"): "--prot",
        ("serve", "--host", "0.0.0.0", "--port", "0"): "laneway token create",
        ("backfill", "--since", "01/02/2026"): "is not a date such as",
        ("token", "create", "ci", "--tenant", "nobody"): "there is no tenant 'nobody'",
    }
    results = await asyncio.gather(*(laneway(*each, env=env) for each in cases))
    for done, message in zip(results, cases.values(), strict=True):
        assert done.code != 0
        assert message in done.err
        assert "Traceback" not in done.err


async def test_tenants_and_tokens(env):
    async def out(*arguments):
        done = await laneway(*arguments, env=env)
        assert done.code == 0, done.err
        return done.out

    await out("tenant", "create", " Acme ")
    token = await out("token", "create", "ci", "--role", "agent", "--tenant", "acme")
    assert token.startswith("lw_")
    await out("token", "revoke", "ci", "--tenant", "acme")
    listed, unconfirmed = await asyncio.gather(
        out("token", "list", "--tenant", "acme"), laneway("tenant", "delete", "acme", env=env)
    )
    assert listed.split()[:2] == ["ci", "agent"]
    assert "revoked" in listed
    assert "nothing was deleted" in unconfirmed.err
    await out("tenant", "delete", "acme", "--yes")
    assert await out("tenant", "list") == "default\n"


async def test_doctor_names_what_jira_and_gitlab_show_of_their_set_up(jira, gitlab, database_url):
    async with running(jira), running(gitlab):
        jira.set_group("devs", ["dana"])
        jira.site.projects["PAY"].roles["Developers"] = ["group:devs"]
        project = gitlab.project("orbit/site")
        project.access_level = 40
        project.hooks = [{"url": "http://10.0.0.7/webhooks/gitlab", "alert_status": "disabled"}]
        scoped = {
            "JIRA_API_TOKEN": jira.scoped_token,
            "LANEWAY_JIRA_API_URL": jira.url + GATEWAY_PATH,
        }
        done = await laneway(
            *("doctor", "--database-url", database_url, "--public-url", "http://10.0.0.7"),
            *("--forge-jira-projects", "PAY", "--forge-gitlab-projects", "orbit/site"),
            env=jira.environment() | scoped | gitlab.environment(),
        )
    assert done.code == 1
    assert "devs takes the token's scopes read:group:jira, read:user:jira and" in done.out
    assert "note  GitLab blocks webhooks to private addresses such as 10.0.0.7" in done.out
    assert "FIX   the webhook of orbit/site sends nothing" in done.out


async def test_doctor_is_cheap_for_many_scopes_and_gives_the_real_interval(github, database_url):
    names = [f"acme/r{n}" for n in range(150)]
    async with running(github, names):
        github.points_per_window = 400
        env = github.environment() | {"GITHUB_WEBHOOK_SECRET": ""}
        flags = ("--database-url", database_url, "--forge-repos", ",".join([*names, "acme/nope"]))
        done = await laneway("doctor", *flags, env=env)
    assert "ok    130 more: found" in done.out
    assert "FIX   repository acme/nope: not found" in done.out
    # Two requests to look them up and three to list changes are 45 s of this budget.
    assert "sweeps come every 100 s, and take 45.0% of the budget" in done.out
    assert len(github.calls) < 80
