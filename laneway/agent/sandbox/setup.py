"""Builds the sandbox from the settings, and tries it. If it fails, the runner does not start."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

import structlog

from laneway.agent.checkouts.git import parse_git_config, read_git
from laneway.agent.client.api import Unauthorized, connected
from laneway.agent.drivers.variables import DriverVariables
from laneway.agent.errors import AttemptFailed, RunnerError
from laneway.agent.process import environment as variables
from laneway.agent.process.environment import matching
from laneway.agent.process.launcher import Deadline, Launcher
from laneway.agent.process.masking import Mask
from laneway.agent.process.output import Output
from laneway.agent.sandbox.access import Access, NoSandbox
from laneway.agent.sandbox.bubblewrap import NO_SANDBOX_HINT, Bubblewrap, find_bubblewrap
from laneway.agent.sandbox.hosts import NetworkPolicy, parse_host
from laneway.agent.sandbox.symlinks import symlinks_on
from laneway.agent.sandbox.system_paths import is_system
from laneway.agent.settings import RunnerSettings
from laneway.agent.slugs import slug
from laneway.agent.workspace.layout import Workspace
from model.errors import Refused
from model.program import PROGRAM

log = structlog.get_logger()

PROBE_SECONDS = 60


async def build_launcher(
    settings: RunnerSettings,
    agent: str,
    workspace: Workspace,
    environment: Mapping[str, str],
    for_driver: DriverVariables,
) -> Launcher:
    """Raise `RunnerError` where the settings ask for a sandbox that cannot be had."""
    available = variables.without_secrets(environment, settings.hide_env)
    passed = _passed(settings, environment, available)
    available |= for_driver.values
    masked = passed | ({} if settings.sandbox else matching(available, variables.SECRET_PATTERNS))
    plain = matching(masked, settings.plain_env)
    mask = Mask([*(masked[name] for name in masked if name not in plain), *for_driver.secrets])
    if not settings.sandbox:
        return Launcher(available, Deadline(), NoSandbox(), mask)
    inherited = matching(available, variables.ALWAYS_PASSED) | passed | dict(for_driver.values)
    certificates = map(Path, matching(inherited, variables.CERTIFICATES).values())
    sandbox = Bubblewrap(
        program=find_bubblewrap(),
        workspace=workspace,
        policy=_policy(settings),
        inherited=inherited,
        home=_home(environment),
        readable=[*filter(Path.is_absolute, certificates), *settings.allow_read],
        writable=settings.allow_write,
        hidden=[*settings.private_paths, workspace.internal],
        git_config=await _git_config(agent, available),
    )
    _check_paths(settings, sandbox)
    launcher = Launcher(available, Deadline(), sandbox, mask)
    await check_sandbox(launcher)
    return launcher


async def check_sandbox(launcher: Launcher) -> None:
    """Raise `RunnerError` unless the sandbox can be made."""
    nothing = ["/bin/sh", "-c", ":"]
    try:
        await launcher.run_sandboxed(nothing, Access(Path("/")), Output(), PROBE_SECONDS)
    except AttemptFailed as error:
        raise RunnerError(
            f"cannot confine the command here. {error} The sandbox needs user namespaces: on"
            " Ubuntu, give bwrap an AppArmor profile that has `userns`; in a container, allow them"
            f" or move the runner out of it. {NO_SANDBOX_HINT}"
        ) from None


async def require_api_token(settings: RunnerSettings, retry_seconds: float) -> None:
    """Refuse to let a command reach a server that would take it for an administrator."""
    if settings.sandbox and not _policy(settings).names_server():
        return
    try:
        async with connected(settings.server, environment={}) as anonymous:
            await anonymous.call_with_retries("Agents", retry_seconds)
    except Unauthorized:
        return
    flag = "--allow-host" if settings.sandbox else "--no-sandbox"
    raise Refused(
        f"{flag} would let the command reach {settings.server}, which has no token and takes any"
        f" local process for an administrator. There, run: {PROGRAM} token create runner"
        " --role agent; then set LANEWAY_TOKEN here"
    )


def _policy(settings: RunnerSettings) -> NetworkPolicy:
    return NetworkPolicy(parse_host(settings.server), list(map(parse_host, settings.allow_host)))


def _passed(
    settings: RunnerSettings, environment: Mapping[str, str], available: Mapping[str, str]
) -> dict[str, str]:
    wanted = [*settings.pass_env, *settings.plain_env]
    for name in wanted:
        if matching(available, [name]):
            continue
        if matching(environment, [name]):
            raise RunnerError(
                f"--pass-env: {name} is Laneway's own, a provider's secret or in hide_env, and"
                " never goes to the command. Give the agent its own credential, under another name"
            )
        log.warning(f"--pass-env: {name} is not set")
    passed = matching(available, wanted)
    # The sandbox sets these itself, or passes them on anyway, and masking them would help nobody.
    skipped = (*variables.ALWAYS_PASSED, "HOME", "USER", "LOGNAME", "PWD", "TMPDIR")
    return {name: value for name, value in passed.items() if name not in skipped}


def _home(environment: Mapping[str, str]) -> Path:
    home = Path(environment.get("HOME", "/"))
    usable = home.is_absolute() and home.resolve() != Path("/") and not is_system(home.resolve())
    return home if usable else Path("/home/agent")


def _check_paths(settings: RunnerSettings, sandbox: Bubblewrap) -> None:
    given = {"--allow-read": settings.allow_read, "--allow-write": settings.allow_write}
    for flag, paths in given.items():
        for path in paths:
            if not os.path.exists(path):  # noqa: PTH110
                raise RunnerError(f"{flag}: {path} does not exist")
            if path.resolve().parts[1:2] in ((), ("proc",), ("dev",)):
                raise RunnerError(f"{flag}: {path} would show other processes or devices")
            if link := next(filter(sandbox.is_untrusted, symlinks_on(path)), None):
                raise RunnerError(f"{flag}: a command could change where the link {link} leads")


async def _git_config(agent: str, environment: Mapping[str, str]) -> str:
    """The command commits as the runner's user would, but sees none of their other settings."""
    asking = ("config", "--null", "--get-regexp", r"^(user\.(name|email)|filter\.lfs\.[a-z]+)$")
    try:
        own = parse_git_config(await read_git(environment, *asking))
    except RunnerError:
        # Only a project with a repository needs git.
        own = {}
    usual = {
        "user.name": agent,
        "user.email": f"{slug(agent)}@agents.invalid",
        "safe.directory": "*",
        "push.autoSetupRemote": "true",
    }
    lines = []
    for key, value in (usual | own).items():
        section, _, name = key.rpartition(".")
        quoted = re.sub(r'(["\\])', r"\\\1", value).replace("\n", " ")
        lines.append(f'[{section}]\n{name} = "{quoted}"\n')
    return "".join(lines)
