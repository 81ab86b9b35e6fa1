"""Builds the driver that the settings name. What would fail every job fails here, at once."""

import shutil
from collections.abc import Mapping, Sequence
from itertools import takewhile

import structlog

from laneway.agent.command.run import resolve_command
from laneway.agent.drivers.claude import Claude
from laneway.agent.drivers.codex import Codex
from laneway.agent.drivers.driver import Driver
from laneway.agent.drivers.run import DriverRunner
from laneway.agent.errors import RunnerError
from laneway.agent.process.environment import without_secrets
from laneway.agent.settings import RunnerSettings
from laneway.agent.workspace.layout import Workspace

log = structlog.get_logger()

DRIVERS: dict[str, Driver] = {Claude.name: Claude(), Codex.name: Codex()}
DEFAULT_STALL_SECONDS = 30 * 60


def stall_seconds(settings: RunnerSettings) -> float | None:
    """A plain command has no default, since it may print nothing until it ends."""
    if settings.stall_timeout:
        return settings.stall_timeout.total_seconds()
    return DEFAULT_STALL_SECONDS if settings.driver else None


def build_driver(
    settings: RunnerSettings,
    workspace: Workspace,
    command: Sequence[str],
    environment: Mapping[str, str],
) -> DriverRunner | None:
    """Return None for a plain command. Raise `RunnerError` with no program or no credential."""
    if not settings.driver:
        if settings.token_prices:
            log.warning("token_prices is used only with --driver; a command reports its cost_usd")
        return None
    driver = DRIVERS[settings.driver]
    program = list(takewhile(lambda word: not word.startswith("-"), command))
    flags = command[len(program) :]
    # Codex is known as `codex exec`, but the driver adds that word itself.
    program = [word for word in program if word != "exec"] or [_find(driver, environment)]
    variables = driver.variables(without_secrets(environment, settings.hide_env))
    if isinstance(driver, Codex) and not settings.token_prices:
        log.warning("Codex reports no cost, so no budget counts its runs; give --token-prices")
    return DriverRunner(
        driver=driver,
        program=resolve_command(program),
        flags=flags,
        variables=variables,
        prices=settings.token_prices,
        timeout=settings.timeout.total_seconds(),
        stall_timeout=stall_seconds(settings),
        is_sandboxed=settings.sandbox,
        workspace=workspace,
    )


def _find(driver: Driver, environment: Mapping[str, str]) -> str:
    if found := shutil.which(driver.name, path=environment.get("PATH")):
        return found
    raise RunnerError(
        f"there is no {driver.name} on the PATH. Install it with: npm install --global"
        f" {driver.npm_package}; or give its path after --"
    )
