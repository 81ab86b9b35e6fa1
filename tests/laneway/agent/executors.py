"""What the runner makes from its settings, for tests that need no server."""

from laneway.agent.settings import load
from laneway.agent.startup import attempts_from
from tests.process import environment_with


async def attempts_with(workspace, env=None, command=("true",), **flags):
    environment = environment_with(env)
    settings = load({"workspace": workspace, **flags}, environment)
    return await attempts_from(settings, "Ryo", command, environment)
