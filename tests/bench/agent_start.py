"""The time from a webhook to the start of the agent's command, with an idle runner."""

import asyncio
import os
import shlex
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from tests.laneway.agent.deployment import open_deployment
from tests.laneway.agent.repositories import repository


async def agent_start(database_url, samples=20, checkout=False):
    """Seconds, one for each ticket, on a database with nothing in it.

    The clock starts as Linear's deliveries for a new ticket are sent, and stops when the command's
    first act, a write to a named pipe, is seen. Between them lie the
    read of the ticket, its job, the claim, the live re-read, the brief, the sandbox and the
    process's start. With `checkout`, so do the fetch from a local remote and the ticket's clone.
    """
    with tempfile.TemporaryDirectory() as folder:
        async with open_deployment(database_url, Path(folder), key_rest="") as deployment:
            url = repository(deployment.forge / "leave")
            project = deployment.linear.add_project("Leave") if checkout else None
            await deployment.start_runner("Ryo", f"--project=Leave={url}")
            seconds = []
            with start_signal(deployment) as (signal, next_start):
                # The first ticket also waits for the runner to start, and is not counted.
                for _ in range(samples + 1):
                    ticket = deployment.ticket(signal, project=project)
                    sent = time.monotonic()
                    await deployment.linear.deliver()
                    seconds.append(await next_start() - sent)
                    await ticket.job(status="DONE")
                    await deployment.quiet()
    return seconds[1:]


@contextmanager
def start_signal(deployment):
    """Gives a command that writes to a named pipe, and a wait for the time of its next write."""
    os.mkfifo(fifo := deployment.scripts / "started")
    loop, started = asyncio.get_running_loop(), asyncio.Queue()

    def note_start():
        pipe.read(1)
        started.put_nowait(time.monotonic())

    with fifo.open("r+b", buffering=0) as pipe:
        loop.add_reader(pipe, note_start)
        try:
            yield (
                f"printf x > {shlex.quote(str(fifo))}",
                lambda: asyncio.wait_for(started.get(), 60),
            )
        finally:
            loop.remove_reader(pipe)
