"""A workspace whose driver starts a shell script in place of the real program."""

import os

from laneway.agent.client.api import Usage
from tests.laneway.agent.attempts import attempt
from tests.laneway.agent.executors import executor_with

KEY = 'sk-made-up-"quoted"-0123456789'
# Each start notes its arguments and its input, and then runs the next script.
_PROGRAM = """#!/bin/sh
echo "$*" >> starts; cat > input
. "./script-$(wc -l < starts)"
"""


def used(replies, is_priced=True):
    cost = replies / 100 if is_priced else None
    return Usage(cost_usd=cost, input_tokens=5000 * replies, output_tokens=200 * replies)


class FakeProgram:
    def __init__(self, folder, stream):
        self.stream, self.root = stream, folder / "work"
        self.directory = self.root / "projects/leave-management"
        self.directory.mkdir(parents=True)
        (self.directory / "starts").touch()
        (folder / "bin").mkdir()
        self.path = folder / "bin" / stream.name
        self.path.write_text(_PROGRAM)
        self.path.chmod(0o755)
        self.executor = None

    async def set_up(self, command=(), env=None, **flags):
        variables = {"PATH": f"{self.path.parent}:{os.defpath}", self.stream.key: KEY} | (env or {})
        flags = {"driver": self.stream.name} | flags
        self.executor = await executor_with(self.root, variables, command, **flags)

    async def run(self, *scripts, **options):
        """Run one attempt, whose starts of the program play these scripts in turn."""
        if not self.executor:
            await self.set_up()
        for number, script in enumerate(scripts, len(self.starts) + 1):
            (self.directory / f"script-{number}").write_text(script)
        return await attempt(self.executor, **options)

    @property
    def starts(self):
        return self.read("starts").splitlines()

    def read(self, name):
        return (self.directory / name).read_text()
