"""A workspace whose tickets work on one repository, with real git and the real sandbox."""

from contextlib import asynccontextmanager

from laneway.agent.process.output import Output
from tests.laneway.agent.executors import executor_with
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

    async def executor(self, **flags):
        flags = {"allow_clone": self.origin.parent.as_uri()} | flags
        if (key := repr(flags)) not in self._made:
            self._made[key] = await executor_with(self.root, **flags)
        return self._made[key]

    @asynccontextmanager
    async def prepare(self, number=7, about=None, key=None, **flags):
        executor = await self.executor(**flags)
        wanted = ticket(about=self.url if about is None else about, number=number)
        wanted = wanted.model_copy(update={"identifier": key or wanted.identifier})
        choice = executor.rules.choose(wanted)
        foreseen = await executor.preparer.working_directory(choice, wanted)
        async with executor.preparer.prepare(choice, wanted, executor.launcher) as prepared:
            assert prepared.directory in (foreseen, choice.directory)
            yield prepared

    async def work(self, script=None, number=7, **options):
        """Runs a script as one ticket's command."""
        async with self.prepare(number, **options) as prepared:
            if script:
                await run_in(prepared, script)
        return prepared


async def run_in(prepared, script):
    ended = await prepared.launcher.run_sandboxed(
        ["sh", "-ec", script], prepared.access, out := Output(), 60
    )
    assert ended.ok, out.tail


def commits(name):
    return f"echo work > {name}; git add -A; git commit -qm 'Write {name}'"
