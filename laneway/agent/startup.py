"""Builds the runner's parts from its settings. What would fail every job fails here, at once."""

import os
from collections.abc import Mapping, Sequence

from laneway.agent.attempt import AttemptExecutor
from laneway.agent.checkouts.cleanup import CheckoutCleanup
from laneway.agent.checkouts.remotes import Remotes
from laneway.agent.client.api import ApiClient
from laneway.agent.command.brief import load_template
from laneway.agent.command.failure_policy import FailurePolicy
from laneway.agent.command.run import AgentCommand, resolve_command
from laneway.agent.drivers.setup import build_driver, stall_seconds
from laneway.agent.drivers.variables import DriverVariables
from laneway.agent.process.environment import without_secrets
from laneway.agent.publishing.publisher import Publisher
from laneway.agent.sandbox.setup import build_launcher
from laneway.agent.settings import RunnerSettings
from laneway.agent.workspace.directory_rules import DirectoryRules
from laneway.agent.workspace.layout import Workspace
from laneway.agent.workspace.preparation import DirectoryPreparer
from model.errors import Refused


def rules_and_preparer(
    settings: RunnerSettings, environment: Mapping[str, str] = os.environ
) -> tuple[DirectoryRules, DirectoryPreparer]:
    if not settings.workspace:
        raise Refused("name the folder that holds the projects, with --workspace DIR")
    workspace = Workspace(settings.workspace)
    for_git = without_secrets(environment, settings.hide_env)
    remotes = Remotes(workspace, for_git, settings.allow_write)
    return (
        DirectoryRules(workspace, settings.project, settings.allow_clone),
        DirectoryPreparer(workspace, remotes, settings.worktrees, settings.allow_clone),
    )


async def agent_name(client: ApiClient, given: str | None) -> str:
    """Return the given name, or else that of the server's only agent."""
    if given:
        return given
    names = [agent["name"] for agent in await client.call("Agents")]
    if not names:
        raise Refused("the server has no agent; start it with --agent NAME=ACCOUNT")
    if len(names) > 1:
        raise Refused(f"choose an agent with --name: {', '.join(names)}")
    return str(names[0])


async def build_executor(
    settings: RunnerSettings,
    agent: str,
    command: Sequence[str],
    environment: Mapping[str, str] = os.environ,
) -> AttemptExecutor:
    rules, preparer = rules_and_preparer(settings, environment)
    workspace = rules.workspace
    driver = build_driver(settings, workspace, command, environment)
    agent_command = AgentCommand(
        agent,
        driver.program if driver else resolve_command(command),
        resolve_command(settings.after_success) if settings.after_success else (),
        settings.timeout.total_seconds(),
        load_template(settings.brief),
        workspace,
        FailurePolicy(settings.pause.total_seconds(), settings.quick_failure.total_seconds()),
        stall_timeout=stall_seconds(settings),
        driver=driver,
    )
    workspace.check()
    for_driver = driver.variables if driver else DriverVariables()
    launcher = await build_launcher(settings, agent, workspace, environment, for_driver)
    allowed = [*settings.allow_clone, *(url for url in settings.project.values() if ":" in url)]
    cleanup = CheckoutCleanup(workspace, preparer.remotes, allowed, launcher)
    publisher = Publisher(
        workspace=workspace,
        agent=agent,
        is_on=settings.publish,
        allows_ci_changes=settings.allow_ci_changes,
        retry_seconds=settings.pause.total_seconds(),
    )
    return AttemptExecutor(workspace, rules, preparer, agent_command, launcher, cleanup, publisher)
