"""Which runners the server shows as connected, and as paused."""

import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from laneway.agent.client.api import connected
from laneway.agent.runner import AgentRunner
from tests.laneway.agent.executors import executor_with
from tests.model.services.agents.agent_rig import AgentRig
from tests.support import eventually

PAUSE = """mutation($wait: Float!) {
  pauseRunner(agent: "ryo", runner: "test", reason: "No quota.", seconds: 3600, wait: $wait)
}"""


@pytest.fixture
def brief(monkeypatch):
    monkeypatch.setattr("model.services.agents.presence.PERIOD", timedelta(seconds=0.2))
    monkeypatch.setattr("model.services.agents.presence.EXTEND_SECONDS", 0.02)


@pytest.fixture
def lasting(monkeypatch):
    monkeypatch.setattr("model.services.agents.presence.PERIOD", timedelta(hours=1))


async def runners(agent_rig):
    data = await agent_rig.rig.query("{ agents { runners { name pausedUntil pauseReason } } }")
    return data["agents"][0]["runners"]


async def shows(agent_rig, *names):
    async def check():
        return [each["name"] for each in await runners(agent_rig)] == list(names)

    await eventually(check)


@pytest.mark.usefixtures("brief")
@pytest.mark.parametrize("call", ["claim", "heartbeat", "pause"])
async def test_a_runner_is_present_for_as_long_as_its_call_is_open(agent_rig_with, rig_for, call):
    agent_rig = await agent_rig_with(lease=timedelta(hours=1))
    elsewhere = await AgentRig.open(rig_for, agent_rig.linear)
    await agent_rig.ticket()
    token = await agent_rig.begin()
    await shows(elsewhere)
    calls = {
        "claim": lambda: agent_rig.claim(wait=60),
        "heartbeat": lambda: agent_rig.heartbeat(token, wait=60),
        "pause": lambda: agent_rig.rig.query(PAUSE, wait=60),
    }
    waiting = asyncio.create_task(calls[call]())
    await shows(elsewhere, "test")
    await agent_rig.rig.sql("UPDATE runner SET present_until = now()")
    await shows(elsewhere, "test")

    waiting.cancel()
    await shows(elsewhere)


@pytest.mark.usefixtures("lasting")
async def test_it_outlasts_the_gap_between_calls_and_only_a_new_claim_ends_its_pause(agent_rig):
    await agent_rig.ticket()
    token = await agent_rig.begin()
    assert await runners(agent_rig) == [{"name": "test", "pausedUntil": None, "pauseReason": None}]
    await agent_rig.rig.query(PAUSE, wait=0)
    await agent_rig.heartbeat(token)
    assert (await runners(agent_rig))[0]["pauseReason"] == "No quota."
    await agent_rig.claim()
    assert (await runners(agent_rig))[0]["pauseReason"] is None


@pytest.mark.usefixtures("brief")
async def test_a_real_runner_tells_of_its_pause_and_not_of_a_deferred_job(agent_rig_with, tmp_path):
    agent_rig = await agent_rig_with(attempts=1)
    # The first ticket's failure only defers its job. The second one's pauses the runner.
    command = ["sh", "-c", 'case "$PWD" in *rig-1) exit 1;; *) exit 75;; esac']

    async def paused():
        return [each for each in await runners(agent_rig) if each["pausedUntil"]]

    await agent_rig.ticket()
    await agent_rig.ticket()
    settings = {"project": "RIG=docs-only", "pause": "1h", "quick_failure": "1h"}
    attempts = await executor_with(tmp_path, command=command, **settings)
    async with connected(agent_rig.rig.url, {}) as client:
        running = asyncio.create_task((runner := AgentRunner(client, attempts, 1, False)).run())
        [shown] = await eventually(paused)
        runner.stop()
        await running

    assert shown["pauseReason"] == "The command exited with status 75, so its runner is paused."
    assert datetime.fromisoformat(shown["pausedUntil"]) > datetime.now(UTC) + timedelta(minutes=30)
    await shows(agent_rig)
