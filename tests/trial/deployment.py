"""Two server processes on one PostgreSQL, and the ways to break them."""

import asyncio
import os
import re
import signal
import subprocess
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager

import asyncpg

from laneway.cluster.server import Server as Postgres
from laneway.migrate import migrate
from tests.process import data_directory, environment_with
from tests.support import eventually
from tests.trial.forked import ForkedServer
from tests.trial.work import RACED

PATIENCE = 120
_SCOPE_FLAGS = {
    "linear": "--forge-linear-teams",
    "github": "--forge-repos",
    "gitlab": "--forge-gitlab-projects",
    "gitea": "--forge-gitea-repos",
    "jira": "--forge-jira-projects",
}
_UNFINISHED = """
SELECT concat_ws(' ', 'a read of', coalesce(key, token), error) FROM pending_read WHERE waiting
UNION ALL
SELECT concat_ws(' ', 'a sweep of', repo, last_error) FROM scope
WHERE enabled AND sweep_due_at <= now()
UNION ALL
SELECT concat_ws(' ', 'bulk work on', repo, bulk_error) FROM scope
WHERE lease_until > now() OR (
    enabled AND provider_id IS NOT NULL AND last_error IS NULL AND bulk_due_at <= now()
    AND (audit_requests > 0 OR coalesce(finished_since > now() - interval '90 days', true))
)
UNION ALL
SELECT 'a sweep' FROM connection_lease WHERE until > now()
UNION ALL
SELECT concat_ws(' ', 'a write', kind, error) FROM write_back WHERE status = 'PENDING'
UNION ALL
SELECT 'an existence check' FROM sweep_state WHERE check_requests > 0
UNION ALL
SELECT 'a change of rules that was cut short' FROM log_head WHERE unsettled_since IS NOT NULL
UNION ALL
SELECT concat_ws(' ', 'a job', phase, detail) FROM job WHERE $1 AND finished_at IS NULL
UNION ALL
SELECT 'a follow-up' FROM feedback JOIN watch USING (item_id)
WHERE $1 AND job_id IS NULL AND takes_feedback
"""


class Deployment:
    def __init__(self, directory, scopes, agent, guarded):
        self._directory = directory
        self.postgres = Postgres(directory)
        arguments = ["serve", "--database-url", self.postgres.url]
        variables = environment_with()
        for simulator, names in scopes.items():
            small = (re.sub(r"(?<=many/).*", "*", name) for name in names[RACED + 1 :])
            arguments += [
                _SCOPE_FLAGS[simulator.name],
                ",".join([*names[:2], *dict.fromkeys(small)]),
            ]
            arguments += ["--agent", f"{agent}={simulator.account_of(agent)}"]
            variables |= simulator.environment()
            variables[f"LANEWAY_{simulator.name.upper()}_WRITE"] = "true"
        self.servers = [
            ForkedServer(arguments, variables, directory / f"server-{n}.log", guarded=guarded)
            for n in range(2)
        ]

    async def kill(self, number):
        await self.servers[number].kill()
        await self.servers[number].start()

    @asynccontextmanager
    async def down(self):
        await asyncio.gather(*(server.kill() for server in self.servers))
        yield
        await asyncio.gather(*(server.start() for server in self.servers))

    async def restart_postgres(self, *, crash):
        if crash:
            # An immediate shutdown: no checkpoint, and recovery from the log at the next start.
            pid_file = self._directory / "postgres" / "postmaster.pid"
            os.kill(int(pid_file.read_text().split()[0]), signal.SIGQUIT)
            await eventually(lambda: not pid_file.exists(), PATIENCE)
        else:
            await asyncio.to_thread(self.postgres.stop)
        await asyncio.to_thread(self.postgres.start, durable=False)

    async def settle(self, *, jobs=False):
        """Until no read or write waits and no work is due. Only this looks into the database."""
        connection = await asyncpg.connect(self.postgres.url)

        async def idle():
            await asyncio.sleep(0.1)  # Asking more often would take the servers' processor.
            unfinished = [row[0] for row in await connection.fetch(_UNFINISHED, jobs)]
            assert not unfinished, f"the servers never come to rest: {unfinished[:5]}"
            return True

        try:
            await eventually(idle, PATIENCE)
        finally:
            await connection.close()

    async def sweep(self, **arguments):
        await self.servers[0].query(SWEEP, **arguments)
        await self.settle()


IMPORT = "mutation($provider: Provider) { importTeams(provider: $provider) { id } }"
SWEEP = """mutation($provider: Provider, $repo: String, $full: Boolean! = false) {
    sweep(provider: $provider, repo: $repo, full: $full) { id }
}"""


@contextmanager
def empty_database():
    """A stopped cluster that has Laneway's schema. To copy it is far cheaper than to make one."""
    with data_directory(in_memory=True) as directory:
        (postgres := Postgres(directory)).start(durable=False)
        try:
            asyncio.run(migrate(postgres.url))
        finally:
            postgres.stop()
        yield directory / "postgres"


@asynccontextmanager
async def deployed(scopes, agent, database, *, guarded):
    """`scopes` are each simulator's. With no `empty_database`, the servers migrate a new one."""
    async with AsyncExitStack() as stack:
        directory = stack.enter_context(data_directory(in_memory=True))
        if database:
            # Unlike `shutil`, it keeps the files' owner.
            await asyncio.to_thread(subprocess.check_call, ["cp", "-Rp", database, directory])
        deployment = Deployment(directory, scopes, agent, guarded)
        await asyncio.to_thread(deployment.postgres.start, durable=False)
        stack.callback(deployment.postgres.stop)
        for server in deployment.servers:
            stack.push_async_callback(server.kill)
        await asyncio.gather(*(server.start() for server in deployment.servers))
        yield deployment
