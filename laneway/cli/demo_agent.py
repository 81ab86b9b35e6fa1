"""Runs the demo's scripted agent on a real runner."""

import asyncio
import tempfile
from pathlib import Path

from fixtures.demo import agent
from fixtures.linear import LinearSimulator
from laneway.agent.client.api import connected
from laneway.agent.runner import AgentRunner
from laneway.agent.settings import RunnerSettings
from laneway.agent.startup import build_executor


async def play_agent(linear: LinearSimulator, url: str) -> None:
    """Run the agent until cancelled. It is given none of this machine's environment.

    Its script is Laneway's own and obeys no ticket, so it runs on any machine, with no sandbox.
    """
    with tempfile.TemporaryDirectory(prefix="laneway-demo-agent-") as workspace:
        settings = RunnerSettings(server=url, workspace=Path(workspace), sandbox=False)
        executor = await build_executor(settings, agent.NAME, agent.COMMAND, environment={})
        async with connected(url, environment={}) as client, asyncio.TaskGroup() as loops:
            loops.create_task(AgentRunner(client, executor, concurrency=1, once=False).run())
            loops.create_task(agent.Requester(linear).play())
