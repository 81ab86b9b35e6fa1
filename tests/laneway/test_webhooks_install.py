import asyncio
import signal

import asyncpg
import pytest

from fixtures.linear.hook_api import WORKSPACE
from laneway.cli.webhooks import checked_public_url
from model.errors import Refused
from tests.process import LANEWAY, environment_with, laneway
from tests.support import ROOT

INSTALL = ("webhooks", "install", "--public-url", "https://board.example.com/")


@pytest.fixture
def env(env):
    """The process runs this checkout, wherever the package is installed from."""
    return env | {"PYTHONPATH": str(ROOT)}


async def at_the_question(env):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
    process = await asyncio.create_subprocess_exec(
        *LANEWAY, *INSTALL, env=environment_with(env), cwd="/", **pipes
    )
    assert b"plan  create the hook" in await process.stdout.readuntil(b"[y/N] ")
    return process


async def test_it_changes_nothing_until_it_is_told_to(linear, env, database_url):
    linear.hooks.rights[WORKSPACE] = "write"
    unanswered = await laneway(*INSTALL, env=env)
    assert (unanswered.code, "There was no answer" in unanswered.out) == (1, True)
    interrupted = await at_the_question(env)
    interrupted.send_signal(signal.SIGINT)
    assert await interrupted.wait() == 130
    assert linear.hooks.writes == 0

    agreed = await at_the_question(env)
    await agreed.communicate(b"y\n")
    [hook] = linear.hooks.all
    assert (agreed.returncode, hook.url) == (0, "https://board.example.com/webhooks/linear")

    hook.active = False
    mended = await laneway(*INSTALL, "--yes", env=env | {"LANEWAY_LOG_LEVEL": "debug"})
    assert (mended.code, hook.active) == (0, True)
    assert linear.webhook_secret not in mended.out + mended.err
    connection = await asyncpg.connect(database_url)
    scopes = await connection.fetchval("SELECT count(*) FROM scope")
    await connection.close()
    assert scopes == 0


@pytest.mark.parametrize(
    ("url", "said"),
    [
        (None, "give --public-url"),
        ("https://dana:hunter2@board.example.com", "no user"),
        ("https://board.example.com/?key=hunter2", "query"),
    ],
)
def test_it_needs_a_plain_public_url(url, said):
    with pytest.raises(Refused, match=said) as refusal:
        checked_public_url(url)
    assert "hunter2" not in str(refusal.value)


async def test_a_dry_run_covers_a_named_connection_too(linear, env, tmp_path):
    linear.hooks.rights[WORKSPACE] = "write"
    (settings := tmp_path / "laneway.toml").write_text(
        f"""
        [[connections]]
        provider = "linear"
        name = "second"
        scopes = ["OPS"]
        api_url = "{linear.url}/graphql"
        client_id_env = "SECOND_ID"
        client_secret_env = "SECOND_KEY"
        webhook_secret_env = "SECOND_SECRET"
        """
    )
    env |= {"SECOND_ID": linear.client_id, "SECOND_KEY": linear.client_secret}
    env |= {"SECOND_SECRET": "a-made-up-secret"}
    left = await laneway(*INSTALL, "--config", settings, "--yes", "--dry-run", env=env)
    first, _, second = left.out.partition("(connection second)")
    assert (left.code, "plan  create the hook" in first, linear.hooks.writes) == (1, True, 0)
    assert "URL: https://board.example.com/webhooks/linear/second," in second
    assert "the value of SECOND_SECRET" in second
