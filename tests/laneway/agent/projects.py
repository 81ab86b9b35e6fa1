"""A workspace whose tickets work on one repository, with real git and the real sandbox."""

from contextlib import asynccontextmanager

from laneway.agent.process.launcher import Output
from tests.laneway.agent.executors import attempts_with
from tests.laneway.agent.repositories import repository
from tests.laneway.agent.tickets import ticket


class Project:
    def __init__(self, directory):
        self.directory, self.root = directory, directory / "work"
        self.origin = directory / "forge" / "leave"
        self.url = repository(self.origin)
        self._made = {}

    @property
    def clone(self):
        return self.root / "projects" / "leave-management"

    @property
    def kept(self):
        return self.root / ".laneway/commits/leave-management.git"

    def move(self, name):
        self.root, self._made = self.root.rename(self.directory / name), {}

    def checkout(self, number=7):
        return self.root / "worktrees" / "leave-management" / f"rig-{number}"

    async def attempts(self, **flags):
        flags = {"allow_clone": self.origin.parent.as_uri()} | flags
        if (key := repr(flags)) not in self._made:
            self._made[key] = await attempts_with(self.root, **flags)
        return self._made[key]

    @asynccontextmanager
    async def ready(self, number=7, about=None, key=None, **flags):
        attempts = await self.attempts(**flags)
        wanted = ticket(about=self.url if about is None else about, number=number)
        wanted = wanted.model_copy(update={"identifier": key or wanted.identifier})
        plan = attempts.directories.plan(wanted)
        foreseen = await attempts.bootstrap.directory(plan, wanted)
        async with attempts.bootstrap.ready(plan, wanted, attempts.launcher) as ready:
            assert ready.directory in (foreseen, plan.directory)
            yield ready

    async def work(self, script=None, number=7, **options):
        """Runs a script as one ticket's command."""
        async with self.ready(number, **options) as ready:
            if script:
                await run_in(ready, script)
        return ready


async def run_in(ready, script):
    ended = await ready.launcher.confined(["sh", "-ec", script], ready.access, out := Output(), 60)
    assert ended.ok, out.tail


def commits(name):
    return f"echo work > {name}; git add -A; git commit -qm 'Write {name}'"
