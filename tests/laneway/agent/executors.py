"""What the runner makes from its settings, for tests that need no server."""

from laneway.agent.settings import load
from laneway.agent.startup import build_executor
from tests.process import environment_with


async def executor_with(workspace, env=None, command=("true",), **flags):
    environment = environment_with(env)
    settings = load({"workspace": workspace, **flags}, environment)
    return await build_executor(settings, "Ryo", command, environment)
