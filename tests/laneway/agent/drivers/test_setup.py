"""What a driver takes from the settings, the command and the runner's variables."""

import os
import time

import pytest

from laneway.agent.command.tokens import TokenPrices
from laneway.agent.drivers.driver import Invocation
from laneway.agent.drivers.sessions import KEPT_SECONDS, TicketSession
from laneway.agent.drivers.setup import DRIVERS, stall_seconds
from laneway.agent.errors import RunnerError
from laneway.agent.settings import load
from laneway.agent.workspace.layout import Workspace
from model.errors import Refused
from tests.laneway.agent.drivers.fakes import KEY
from tests.laneway.agent.drivers.streams import SESSION


async def test_claude_gets_its_variables_and_only_the_secret_ones_are_masked(claude):
    variables = {
        "ANTHROPIC_MODEL": "claude-opus",
        "ANTHROPIC_BASE_URL": "https://ryo:hunter2@gateway.test",
        "OPENAI_API_KEY": "another's",
    }
    await claude.set_up([str(claude.path), "--model", "sonnet"], variables, driver=" Claude")
    ran = await claude.run("env")
    assert {
        *("ANTHROPIC_API_KEY=***", "ANTHROPIC_MODEL=claude-opus"),
        *("ANTHROPIC_BASE_URL=https://ryo:***@gateway.test", "DISABLE_TELEMETRY=1"),
    } <= set(ran.transcript.splitlines())
    assert "OPENAI" not in ran.transcript
    assert claude.starts == [
        "--permission-mode bypassPermissions --print --output-format stream-json --verbose"
        " --include-partial-messages --model sonnet"
    ]


async def test_codex_gets_the_key_and_the_address_where_it_reads_them(codex):
    variables = {"OPENAI_API_KEY": f"{KEY}\n", "OPENAI_BASE_URL": "https://gateway.test/v1"}
    await codex.set_up(["exec", "-m", "mini"], variables)
    ran = await codex.run('printf %s "$CODEX_API_KEY" > key; cat "$CODEX_HOME/config.toml"')
    assert codex.read("key") == KEY
    assert 'openai_base_url = "https://gateway.test/v1"' in ran.transcript
    assert codex.starts == [
        "exec --json --skip-git-repo-check --sandbox danger-full-access -m mini -"
    ]


async def test_a_missing_credential_or_program_stops_the_runner_at_once(program):
    key, name = program.stream.key, program.stream.name
    with pytest.raises(RunnerError, match=f"--driver {name} needs a credential.*{key}"):
        await program.set_up(env={key: " "})
    with pytest.raises(RunnerError, match="needs a credential"):
        await program.set_up(hide_env=key)
    with pytest.raises(RunnerError, match=f"no {name} on the PATH. Install it with: npm"):
        await program.set_up(env={"PATH": str(program.root)})


@pytest.mark.parametrize(
    ("driver", "flags", "wanted", "unwanted"),
    [
        ("claude", [], "--permission-mode acceptEdits", "bypassPermissions"),
        ("codex", [], "--sandbox workspace-write", "danger"),
        ("codex", ["--sandbox=read-only"], "--sandbox=read-only", "workspace-write"),
    ],
)
def test_without_the_sandbox_a_program_keeps_its_own_guard(driver, flags, wanted, unwanted):
    start = Invocation(flags=flags, is_sandboxed=False, writable=[], session_id=None, budget=None)
    line = " ".join(DRIVERS[driver].arguments(start))
    assert (wanted in line, unwanted in line) == (True, False)


def test_only_a_driver_has_a_default_for_silence():
    given = ({}, {"driver": "codex"}, {"stall_timeout": "2m"})
    assert [stall_seconds(load(flags, {})) for flags in given] == [None, 1800, 120]


@pytest.mark.parametrize(
    "given",
    [
        "1.25,.125,10",
        "$1.25 / $0.125 / $10",
        [1.25, 0.125, 10],
        {"output": 10, "input": 1.25, "cached": 0.125},
    ],
)
def test_prices_are_read_as_people_write_them(given):
    assert load({"token_prices": given}, {}).token_prices == TokenPrices(1.25, 0.125, 10)


@pytest.mark.parametrize("given", ["1,10", "1,-1,10", "nan,1,1", {"a": 1, "b": 1, "c": 1}, 3])
def test_bad_prices_are_refused(given):
    with pytest.raises(Refused, match="--token-prices: write the dollars per million"):
        load({"token_prices": given}, {})


def opened(workspace, slug="rig-7", driver="claude"):
    (session := TicketSession(workspace, slug, {"driver": driver})).open()
    return session


def test_a_session_is_resumed_only_by_its_owner_and_only_with_a_real_id(tmp_path):
    session = opened(workspace := Workspace(tmp_path))
    for each in (SESSION, "--settings=theirs"):
        session.save(each)
    (session.state / "log").touch()
    assert opened(workspace).id == SESSION
    assert (opened(workspace, driver="codex").id, list(session.state.iterdir())) == (None, [])


async def test_the_cleanup_removes_sessions_that_no_run_has_opened_for_long(claude):
    await claude.set_up(sandbox=False)
    workspace, long_ago = claude.executor.workspace, time.time() - KEPT_SECONDS - 1
    for slug in ("rig-1", "rig-2"):
        (session := opened(workspace, slug)).save(SESSION)
        os.utime(session.state.parent, (long_ago, long_ago))
    opened(workspace, "rig-2")
    await claude.executor.cleanup.run(client=None)
    assert [each.name for each in (workspace.internal / "sessions").iterdir()] == ["rig-2"]
