"""Runs the demo's scripted agents on real runners."""

import asyncio
import os
import shutil
import tempfile
from pathlib import Path

from fixtures.code_host import git_credentials
from fixtures.demo import Demo, agent
from fixtures.demo.handbook import Handbook
from fixtures.demo.roadmap import PROJECTS
from laneway.agent.client.api import connected
from laneway.agent.runner import AgentRunner
from laneway.agent.settings import RunnerSettings
from laneway.agent.startup import build_executor


async def play_agents(demo: Demo, url: str) -> None:
    """Run the agents until cancelled. They are given none of this machine's environment.

    Their script is Laneway's own and obeys no ticket, so it runs on any machine, with no sandbox.
    """
    git = shutil.which("git")
    handbook = Handbook(demo.github) if git else None
    environment = git_credentials([demo.github]) | {
        "PATH": f"{Path(git or '/').parent}:{os.defpath}"
    }
    # The company's own code is not in git, so a ticket that a visitor hands over gets a page.
    places = [*PROJECTS, *(scope for scopes in demo.scopes.values() for scope in scopes), "Billing"]

    async def run(who: agent.Agent) -> None:
        with tempfile.TemporaryDirectory(prefix="laneway-demo-agent-") as workspace:
            settings = RunnerSettings(
                server=url,
                workspace=Path(workspace),
                sandbox=False,
                allow_clone=(demo.github.url,),
                project=dict.fromkeys(places, "docs-only"),
            )
            executor = await build_executor(settings, who.name, who.command, environment)
            async with connected(url, environment={}) as client:
                await AgentRunner(client, executor, concurrency=1, once=False).run()

    async with asyncio.TaskGroup() as loops:
        for who in agent.AGENTS:
            loops.create_task(run(who))
        loops.create_task(agent.Requester(demo.linear, handbook).play())
