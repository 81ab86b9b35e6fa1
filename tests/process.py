"""Real `laneway` processes, with none of this machine's settings or credentials."""

import asyncio
import os
import re
import shutil
import signal
import socket
import sys
import tempfile
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import aiohttp

LANEWAY = (sys.executable, "-m", "laneway")
_MEMORY = Path("/dev/shm")
_INHERITED = ("PATH", "HOME", "LANG", "TMPDIR")


def environment_with(variables=None):
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    return inherited | {"COLUMNS": "200"} | dict(variables or {})


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def data_directory(in_memory=False):
    """One that the private cluster's user can reach, even when the tests run as root."""
    roomy = in_memory and _MEMORY.is_dir() and shutil.disk_usage(_MEMORY).free > 4 << 30
    directory = Path(tempfile.mkdtemp(prefix="laneway-test-", dir=_MEMORY if roomy else None))
    directory.chmod(0o755)
    try:
        yield directory
    finally:
        shutil.rmtree(directory, ignore_errors=True)


@dataclass
class Finished:
    code: int
    out: str
    err: str


async def laneway(*arguments, env=None, cwd="/", program=LANEWAY):
    """Run a command to its end."""
    process = await asyncio.create_subprocess_exec(
        *program,
        *map(str, arguments),
        env=environment_with(env),
        cwd=cwd,
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
    )
    try:
        out, err = await process.communicate()
    finally:
        if process.returncode is None:
            process.terminate()
    return Finished(process.returncode, out.decode(), err.decode())


class Server:
    """`laneway serve` or `demo`. It can be killed and started again, on the same port."""

    def __init__(self, *arguments, env=None, cwd="/", port=0, program=LANEWAY):
        self.command = [*program, *map(str, arguments)]
        self.env, self.cwd, self.port = environment_with(env), cwd, port
        self.url, self.log, self.process = "", "", None

    async def start(self):
        """Returns once it has printed its URL."""
        self.process = await asyncio.create_subprocess_exec(
            *self.command,
            f"--port={self.port}",
            env=self.env,
            cwd=self.cwd,
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
        )
        self._logging = asyncio.create_task(self._keep_log(self.process.stderr))
        printed = re.search(r"http://\S+:(\d+)", (await self.process.stdout.readline()).decode())
        if not printed:
            await self._logging
            raise AssertionError(f"the server did not start:\n{self.log}")
        self.url, self.port = printed[0], int(printed[1])
        return self

    async def stop(self, with_signal=signal.SIGTERM):
        """Returns its exit code."""
        if self.process.returncode is None:
            self.process.send_signal(with_signal)
        code = await self.process.wait()
        await self._logging
        return code

    async def kill(self):
        await self.stop(signal.SIGKILL)

    async def query(self, query, token=None, **variables):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        payload = {"query": query, "variables": variables}
        async with aiohttp.request(
            "POST", f"{self.url}/graphql", json=payload, headers=headers
        ) as response:
            answer = await response.json()
        assert not answer.get("errors"), answer["errors"]
        return answer["data"]

    async def _keep_log(self, stream):
        while chunk := await stream.read(65536):
            self.log += chunk.decode(errors="replace")


@asynccontextmanager
async def serving(*arguments, **options):
    """`async with serving("serve", "--database-url", url, env=simulator.environment())`."""
    server = Server(*arguments, **options)
    try:
        yield await server.start()
    finally:
        if server.process:
            await server.stop()
