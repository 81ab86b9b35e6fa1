"""`laneway agent`. These commands reach the server only through its API."""

import asyncio
import json
import signal
import sys
from collections.abc import Awaitable, Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

import structlog
from cyclopts import App, Parameter
from pydantic.alias_generators import to_snake

from laneway import logs
from laneway.agent.client.api import NO_TIME_LIMIT, ApiClient, connected
from laneway.agent.command.brief import load_template
from laneway.agent.dry_run import OPEN_STATUSES, dry_run_lines, printable
from laneway.agent.runner import ONCE_RETRY_SECONDS, AgentRunner
from laneway.agent.sandbox.setup import require_api_token
from laneway.agent.settings import RunnerSettings, load
from laneway.agent.startup import agent_name, build_executor, rules_and_preparer
from model.errors import Refused
from model.program import PROGRAM

log = structlog.get_logger()

app = App(name="agent", help="Run an agent on its tickets, and manage its queue.")


@Parameter(name="*", group="Server")
@dataclass(kw_only=True)
class ServerFlags:
    server: str | None = None
    """Laneway's address; http://127.0.0.1:8420 by default. Give a token as LANEWAY_TOKEN."""
    name: str | None = None
    """The agent, where the server has several."""
    config: Path | None = None
    """The settings file with a `[runner]` table, where it is not ./laneway.toml."""


@Parameter(name="*", group="Runner")
@dataclass(kw_only=True)
class RunnerFlags:
    workspace: Path | None = None
    """The folder that holds `projects/` and `docs/`."""
    driver: str | None = None
    """claude or codex: run Claude Code or Codex, with a transcript, resumption and usage."""
    token_prices: str | None = None
    """A driver's dollars per million input, cached and output tokens, such as 1.25,0.125,10."""
    concurrency: int | None = None
    """How many tickets to work on at once; 1 by default."""
    worktrees: Annotated[bool | None, Parameter(negative="--no-worktrees")] = None
    """Give each ticket of a git project its own checkout and branch. By default, those of a
    project with a remote get one. --no-worktrees works in the project's own folder."""
    publish: Annotated[bool | None, Parameter(negative="--no-publish")] = None
    """--no-publish pushes nothing. By default a ticket's branch is pushed, and gets a pull request,
    where its repository is a scope of a connection that may write."""
    allow_ci_changes: bool | None = None
    """Push changes to CI definitions too. By default they are held back."""
    allow_clone: list[str] | None = None
    """A URL prefix that may be cloned, such as https://github.com/acme/. By default none may."""
    project: list[str] | None = None
    """NAME=TARGET: a project's folder, its repository's URL, or docs-only."""
    timeout: str | None = None
    """The longest that one attempt may run; 1h by default."""
    stall_timeout: str | None = None
    """Stop a run that prints nothing for this long; 30m by default with a driver, else never."""
    pause: str | None = None
    """The first pause after exit 75 or quick failures; 1m by default, and then it doubles."""
    quick_failure: str | None = None
    """A failure sooner than this is a quick one; 15s by default."""
    brief: Path | None = None
    """A template to use for the brief."""
    after_success: str | None = None
    """A command to run in the directory after review or done. It is split as a shell would."""
    hide_env: list[str] | None = None
    """Variables to keep from git and the command: names, or patterns such as AWS_*."""


@Parameter(name="*", group="Sandbox")
@dataclass(kw_only=True)
class SandboxFlags:
    pass_env: list[str] | None = None
    """A variable to give the command, such as ANTHROPIC_API_KEY. Its value is masked."""
    plain_env: list[str] | None = None
    """The same for one that is no secret, such as AWS_REGION. It is not masked, and is pushed."""
    allow_read: list[str] | None = None
    """A file, folder or program that the command may read."""
    allow_write: list[str] | None = None
    """A file or folder that the command may write."""
    allow_host: list[str] | None = None
    """A private or local host that the command may reach, such as localhost:11434."""
    sandbox: Annotated[bool | None, Parameter(negative="--no-sandbox")] = None
    """--no-sandbox runs the command with all the access of the runner's user."""


@app.command
def run(
    *command: str,
    once: bool = False,
    dry_run: bool = False,
    flags: RunnerFlags | None = None,
    sandbox: SandboxFlags | None = None,
    at: ServerFlags | None = None,
) -> None:
    """Take the agent's jobs, and start COMMAND for each in its project's directory.

    Parameters
    ----------
    command
        After `--`. It reads the brief on its standard input. With --driver, it is optional: the
        program's path, more flags for it, or both.
    once
        Exit when the queue is empty.
    dry_run
        Show what would run, in which order and directory, and why the rest would not.
    """
    settings = _settings(at, flags, sandbox)

    async def show(client: ApiClient) -> None:
        agent = await agent_name(client, settings.name)
        async for line in dry_run_lines(client, agent, rules, preparer):
            print(line)

    async def work(client: ApiClient) -> int:
        agent = await agent_name(client, settings.name)
        executor = await build_executor(settings, agent, command)
        if once:
            await client.call("Agents")
        await require_api_token(settings, ONCE_RETRY_SECONDS if once else NO_TIME_LIMIT)
        runner = AgentRunner(client, executor, settings.concurrency, once)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            # Under nohup a hang-up stays ignored.
            if signal.getsignal(number) != signal.SIG_IGN:
                asyncio.get_running_loop().add_signal_handler(number, runner.stop)
        log.info("waiting for jobs", agent=agent, server=settings.server)
        return await runner.run()

    rules, preparer = rules_and_preparer(settings)
    load_template(settings.brief)
    sys.exit(_with_client(settings, show if dry_run else work))


@app.command
def pending(*, at: ServerFlags | None = None) -> None:
    """Print the open jobs as JSON: those that run, then the rest in the order that they will."""
    settings = _settings(at)
    jobs = _call(settings, "Jobs", statuses=OPEN_STATUSES)
    plain = [{to_snake(name): value for name, value in job.items()} for job in jobs]
    print(json.dumps([job | {"status": job["status"].lower()} for job in plain], indent=2))
    if len(jobs) == 250:
        print("Only the first 250 are shown.", file=sys.stderr)


@app.command
def enqueue(
    *tickets: str,
    everything: Annotated[bool, Parameter(name="--all")] = False,
    at: ServerFlags | None = None,
) -> None:
    """Queue tickets that were waiting before the agent was set up. Exit 1 if a named one is not.

    Parameters
    ----------
    tickets
        Keys such as KEY-7, or URLs.
    everything
        Every executable ticket that has no job.
    """
    if bool(tickets) == everything:
        raise Refused(f"name tickets, as in: {PROGRAM} agent enqueue KEY-7; or give --all")
    results = _call(_settings(at), "Enqueue", refs=list(tickets) or None, all=everything)
    for each in results:
        said = f"queued for {each['job']['agent']}" if each["job"] else f"no job. {each['why']}"
        print(printable(f"{each['identifier']}: {said}"))
    if not results:
        print("No ticket is waiting.")
    sys.exit(int(not everything and not all(each["job"] for each in results)))


@app.command
def pause(*, at: ServerFlags | None = None) -> None:
    """Hand out no more jobs. Those that run finish, and tickets are still queued."""
    _show_agents(_call(_settings(at), "Pause"))


@app.command
def resume(*, at: ServerFlags | None = None) -> None:
    """Hand out jobs again."""
    _show_agents(_call(_settings(at), "Resume"))


@app.command
def cancel(ticket: str, *, at: ServerFlags | None = None) -> None:
    """Cancel a ticket's open job, stopping its command. Nothing is written to its tracker."""
    print(f"Cancelled the job for {_change_job(_settings(at), ticket, 'Cancel')}.")


@app.command
def requeue(ticket: str, *, at: ServerFlags | None = None) -> None:
    """Run a ticket's blocked or cancelled job again, or end its wait for a retry."""
    print(f"Queued {_change_job(_settings(at), ticket, 'Requeue')} again.")


def _settings(*groups: ServerFlags | RunnerFlags | SandboxFlags | None) -> RunnerSettings:
    logs.configure()
    return load({name: value for each in groups if each for name, value in asdict(each).items()})


def _with_client(settings: RunnerSettings, work: Callable[[ApiClient], Awaitable[Any]]) -> Any:
    async def opened() -> Any:
        async with connected(settings.server) as client:
            return await work(client)

    return asyncio.run(opened())


def _call(settings: RunnerSettings, operation: str, **variables: Any) -> Any:
    variables["agent"] = settings.name
    return _with_client(settings, lambda client: client.call(operation, **variables))


def _change_job(settings: RunnerSettings, ticket: str, operation: str) -> str:
    if not (jobs := _call(settings, "Jobs", ref=ticket)):
        raise Refused(f"{ticket.strip()} has no job; to give it one: {PROGRAM} agent enqueue")
    changed = _with_client(settings, lambda client: client.call(operation, id=jobs[0]["id"]))
    return str(changed["identifier"])


def _show_agents(agents: list[dict[str, Any]]) -> None:
    for agent in agents:
        print(f"{agent['name']}: {'paused' if agent['paused'] else 'taking jobs'}")
