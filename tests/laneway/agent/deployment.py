"""A real server on simulated trackers, real runners, and an agent that each ticket scripts."""

import asyncio
import signal
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

import asyncpg

from fixtures.linear import LinearSimulator
from laneway.agent.slugs import key_slug
from tests.laneway.agent.processes import processes_with
from tests.laneway.agent.scripts import AGENT, REVIEW
from tests.process import LANEWAY, environment_with, laneway, serving
from tests.rig import settings_of
from tests.support import eventually, running, with_database

_JOB = """id status phase attempts detail
    history { outcome error exitCode output runner directory } writeBacks { status error }"""


class Ticket:
    def __init__(self, deployment, id, tracker=None):
        self.deployment, self.linear, self.id = deployment, deployment.linear, id
        self.tracker = tracker or deployment.linear
        self.key = self.tracker.key_of(id)
        self.slug = key_slug(self.key)

    def record(self, kind):
        return self.deployment.scripts / f"{self.slug}.{kind}"

    def lines(self, kind):
        return self.record(kind).read_text().splitlines() if self.record(kind).exists() else []

    @property
    def directories(self):
        """Where each run was."""
        return list(map(Path, self.lines("runs")))

    @property
    def state(self):
        return self.tracker.status_of(self.id)

    @property
    def labels(self):
        return self.tracker.labels_on(self.id)

    @property
    def said(self):
        """The agent's comments, less their prefix."""
        bodies = self.tracker.comments_on(self.id)
        return [body.split(": ", 1)[1] for body in bodies if body.startswith("🤖 ")]

    async def held(self):
        """Waits until it runs `HOLD`, and gives the pids of the command and all around it."""
        await eventually(lambda: self.lines("children") and self.said)
        pids = self.processes
        assert len(pids) >= 2
        return pids

    @property
    def processes(self):
        files = self.deployment.workspace / ".laneway" / "runs" / self.slug
        return processes_with("LANEWAY_TICKET", f"{files}/")

    async def jobs(self):
        query = f"query($ref: String!) {{ jobs(ref: $ref) {{ {_JOB} }} }}"
        return (await self.deployment.query(query, ref=self.key))["jobs"]

    async def job(self, count=1, **expected):
        """Waits until it has had `count` jobs and the last is as expected: finished, by default."""

        async def last():
            await self.mirrored()
            jobs = await self.jobs()
            assert len(jobs) == count, jobs
            assert (expected or {"phase": "FINISHED"}).items() <= jobs[0].items(), jobs[0]
            return jobs[0]

        return await eventually(last)

    async def mirrored(self):
        query = "query($ref: String!) { issue(ref: $ref) { id } }"

        async def issue():
            return (await self.deployment.query(query, ref=self.key))["issue"]

        await eventually(issue)


class RunnerProcess:
    def __init__(self, process, log):
        self.process, self._log = process, log

    @property
    def log(self):
        return self._log.read_text()

    async def stop(self, with_signal=signal.SIGTERM):
        if self.process.returncode is None:
            self.process.send_signal(with_signal)
        return await self.process.wait()


class Deployment:
    def __init__(self, trackers, server, database_url, directory):
        self.trackers, self.server, self.database_url = trackers, server, database_url
        self.linear = trackers[0]
        self.directory, self.token = directory, None
        self.workspace, self.scripts = directory / "workspace", directory / "scripts"
        self.forge, self.agent = directory / "forge", self.scripts / "agent"
        for folder in (self.workspace / "projects", self.workspace / "docs", self.scripts):
            folder.mkdir(parents=True)
        self.agent.write_text(AGENT)
        self.agent.chmod(0o755)
        self.runners, self._sending = [], False

    def ticket(self, script=REVIEW, team="RIG", status="In Progress", project=None, **fields):
        """By default it is Ryo's, executable, and names a directory of its own."""
        ticket = Ticket(self, self.linear.create_issue(team, title="Carry leave over"))
        ticket.record("sh").write_text(script)
        if project:
            self.linear.set_project(ticket.id, project)
        elif "body" not in fields:
            (self.workspace / "projects" / ticket.key).mkdir()
            fields["body"] = f"Directory: projects/{ticket.key}"
        self.linear.edit_issue(ticket.id, **{"assignee": "ryo"} | fields)
        self.linear.set_state(ticket.id, status)
        return ticket

    def ticket_at(self, tracker, script, **fields):
        """It is Ryo's, at any tracker."""
        id = tracker.create_issue(tracker.scope_names[0], title="Carry leave over", **fields)
        (ticket := Ticket(self, id, tracker)).record("sh").write_text(script)
        tracker.edit_issue(id, assignee="ryo")
        return ticket

    async def query(self, query, **variables):
        return await self.server.query(query, self.token, **variables)

    async def sql(self, statement):
        connection = await asyncpg.connect(self.database_url)
        try:
            return await connection.fetch(statement)
        finally:
            await connection.close()

    async def quiet(self):
        """Waits until the server has acted on everything that has happened at the trackers."""

        async def is_quiet():
            assert not any(each.outbox for each in self.trackers)
            assert not self._sending
            return not await self.sql("SELECT FROM pending_read WHERE waiting")

        await eventually(is_quiet)

    async def command(self, *arguments, env=None):
        """`laneway agent …`, to its end."""
        return await laneway("agent", *arguments, env=self._environment(env))

    async def run_once(self, name, *flags, command=None, env=None):
        command = command or [self.agent]
        return await self.command(
            "run", f"--name={name}", "--once", *flags, "--", *command, env=env
        )

    async def start_runner(self, name, *flags, command=None, env=None):
        log = self.directory / f"runner-{len(self.runners)}.log"
        with log.open("w") as file:
            process = await asyncio.create_subprocess_exec(
                *(*LANEWAY, "agent", "run", f"--name={name}", *flags),
                *("--", *(command or [self.agent])),
                env=environment_with(self._environment(env)),
                cwd="/",
                stdin=asyncio.subprocess.DEVNULL,
                stdout=file,
                stderr=file,
            )
        self.runners.append(RunnerProcess(process, log))
        return self.runners[-1]

    async def deliver_for_ever(self):
        for each in self.trackers:
            each.webhook_url = f"{self.server.url}/webhooks/{each.name}"
        while True:
            await asyncio.sleep(0.01)
            self._sending = True
            await asyncio.gather(*(each.deliver() for each in self.trackers if each.outbox))
            self._sending = False

    def _environment(self, more):
        usual = {
            "LANEWAY_SERVER": self.server.url,
            "LANEWAY_WORKSPACE": str(self.workspace),
            "LANEWAY_ALLOW_WRITE": str(self.scripts),
        }
        return usual | ({"LANEWAY_TOKEN": self.token} if self.token else {}) | (more or {})


@asynccontextmanager
async def own_database(cluster_url, template, name):
    """For a fixture that outlives one test."""
    connection = await asyncpg.connect(cluster_url)
    try:
        await connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        yield with_database(cluster_url, name)
        await connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
    finally:
        await connection.close()


@asynccontextmanager
async def open_deployment(
    database_url, directory, agents=("Ryo",), teams=("RIG",), before=None, others=(), **more
):
    """`more` are the server's settings. `before(linear)` runs ahead of the first sweep.

    The `others` are more trackers, each with its first scope and an account for Ryo.
    """
    async with AsyncExitStack() as stack:
        linear = await stack.enter_async_context(running(LinearSimulator(), teams))
        if before:
            before(linear)
        linear.outbox.clear()
        settings = {
            "database_url": database_url,
            "forge_linear_teams": ",".join(teams),
            "agent": ",".join(f"{name}={name.lower()}@example.com" for name in agents),
            "agent_backoff": "0.02s",
            "key_rest": "0.01s",
        } | more
        env = linear.environment()
        for each in others:
            await stack.enter_async_context(running(each, each.scope_names[:1]))
            each.outbox.clear()
            env |= each.environment()
            settings[settings_of(each)[0].scope_setting] = each.scope_names[0]
            settings["agent"] += f",Ryo={each.account_of('ryo')}"
        env |= {f"LANEWAY_{k.upper()}": str(v) for k, v in settings.items()}
        server = await stack.enter_async_context(serving("serve", env=env))
        deployment = Deployment([linear, *others], server, database_url, directory.resolve())

        async def baselined():
            found = (await deployment.query("{ agents { baselined } }"))["agents"]
            return all(len(agent["baselined"]) == len(teams) + len(others) for agent in found)

        await eventually(baselined)
        delivering = asyncio.create_task(deployment.deliver_for_ever())
        try:
            yield deployment
        finally:
            await asyncio.gather(*(runner.stop() for runner in deployment.runners))
            delivering.cancel()
            await asyncio.wait([delivering])
            await server.kill()
