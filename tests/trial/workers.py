"""Runs seeds side by side. Each process keeps one Gitea and one empty database for all its own."""

import asyncio
import multiprocessing
import signal
from contextlib import suppress
from multiprocessing.connection import wait

from tests.gitea.server import running_gitea
from tests.trial.deployment import empty_database
from tests.trial.trial import run_trial

_FORKS = multiprocessing.get_context("fork")


def reports_of(seeds, jobs, **options):
    """Yield each seed's report as it ends. `options` are those of `run_trial`."""
    taken, workers = _FORKS.Value("i"), {}
    try:
        for _ in range(min(jobs, len(seeds))):
            receiving, sending = _FORKS.Pipe(duplex=False)
            worker = _FORKS.Process(target=_work, args=(seeds, taken, sending, options))
            with sending:
                worker.start()
            workers[receiving] = worker
        while workers:
            for pipe in wait(workers):
                try:
                    yield pipe.recv()
                except EOFError:
                    workers.pop(pipe).join()
    finally:
        for worker in workers.values():
            worker.terminate()
        for worker in workers.values():
            worker.join()


def _work(seeds, taken, reports, options):
    # Ctrl-C reaches every process, and a second interrupt would cut the cleaning up short.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), running_gitea() as gitea, empty_database() as database:
        while True:
            with taken.get_lock():
                place, taken.value = taken.value, taken.value + 1
            if place >= len(seeds):
                return
            reports.send(asyncio.run(run_trial(gitea, seeds[place], database=database, **options)))
