"""From settings to a runner. Whatever would fail every job fails here, before one is claimed."""

import os
from collections.abc import Mapping, Sequence

from laneway.agent.attempt import Attempts
from laneway.agent.checkouts.cleanup import Cleanup
from laneway.agent.checkouts.remotes import Remotes
from laneway.agent.client.api import Client
from laneway.agent.command.brief import load_template
from laneway.agent.command.failure_policy import Pacing
from laneway.agent.command.run import Sessions, located
from laneway.agent.process.environment import without_secrets
from laneway.agent.sandbox.setup import launcher_from
from laneway.agent.settings import RunnerSettings
from laneway.agent.workspace.directory_rules import Directories
from laneway.agent.workspace.layout import Workspace
from laneway.agent.workspace.preparation import Bootstrap
from model.errors import Refused


def places(
    settings: RunnerSettings, environment: Mapping[str, str] = os.environ
) -> tuple[Directories, Bootstrap]:
    if not settings.workspace:
        raise Refused("name the folder that holds the projects, with --workspace DIR")
    workspace = Workspace(settings.workspace)
    remotes = Remotes(
        workspace, without_secrets(environment, settings.hide_env), settings.allow_write
    )
    return (
        Directories(workspace, settings.project, settings.allow_clone),
        Bootstrap(workspace, remotes, settings.worktrees, settings.allow_clone),
    )


async def agent_name(client: Client, given: str | None) -> str:
    """It may be left out where the server has only one agent."""
    if given:
        return given
    names = [agent["name"] for agent in await client.call("Agents")]
    if not names:
        raise Refused("the server has no agent; start it with --agent NAME=IDENTITY")
    if len(names) > 1:
        raise Refused(f"choose an agent with --name: {', '.join(names)}")
    return str(names[0])


async def attempts_from(
    settings: RunnerSettings,
    agent: str,
    command: Sequence[str],
    environment: Mapping[str, str] = os.environ,
) -> Attempts:
    directories, bootstrap = places(settings, environment)
    workspace = directories.workspace
    sessions = Sessions(
        agent,
        located(command),
        located(settings.after_success) if settings.after_success else (),
        settings.timeout.total_seconds(),
        load_template(settings.brief),
        workspace,
        Pacing(settings.pause.total_seconds(), settings.quick_failure.total_seconds()),
    )
    workspace.check()
    launcher = await launcher_from(settings, agent, workspace, environment)
    mapped = (target for target in settings.project.values() if ":" in target)
    cleanup = Cleanup(workspace, bootstrap.remotes, [*settings.allow_clone, *mapped], launcher)
    return Attempts(workspace, directories, bootstrap, sessions, launcher, cleanup)
