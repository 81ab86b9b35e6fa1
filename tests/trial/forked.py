"""Server processes that are forked from one that has imported Laneway, which takes seconds."""

import asyncio
import multiprocessing
import os
import re

from tests.process import Server

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload([__name__, "tests.trial.server"])


class ForkedServer:
    """`laneway serve`. It can be killed and started again, on the same port."""

    query = Server.query

    def __init__(self, arguments, environment, log_file, *, guarded):
        self._arguments, self._environment, self._guarded = arguments, environment, guarded
        self._log_file = log_file
        self._process, self._port, self.url = None, 0, ""
        log_file.touch()

    @property
    def log(self):
        return self._log_file.read_text(errors="replace")

    async def start(self):
        """Returns once it has printed its URL."""
        self._output, printing = _FORKS.Pipe(duplex=False)
        arguments = [*self._arguments, f"--port={self._port}"]
        given = arguments, self._environment, printing, self._log_file, self._guarded
        self._process = _FORKS.Process(target=_serve, args=given, daemon=True)
        with printing:
            self._process.start()
        line = await asyncio.to_thread(os.read, self._output.fileno(), 1000)
        printed = re.search(r"http://\S+:(\d+)", line.decode())
        assert printed, f"the server did not start:\n{self.log}"
        self.url, self._port = printed[0], int(printed[1])

    async def kill(self):
        if process := self._process:
            process.kill()
            await asyncio.to_thread(process.join)
            self._output.close()


def _serve(*arguments):
    # The trial's own process has no need of what that module imports.
    from tests.trial.server import serve

    serve(*arguments)
