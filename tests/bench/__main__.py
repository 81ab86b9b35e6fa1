"""`./run bench`."""

import asyncio
import gc
import os
import platform
import re
import resource
import sys
import time
import traceback
from pathlib import Path
from typing import Annotated, Literal

import psutil
from cyclopts import App, Parameter, validators

from laneway.cluster import private_cluster
from tests.bench import teams
from tests.bench.figures import Figure, table
from tests.bench.lab import Lab
from tests.bench.parts import (
    agents,
    board,
    burst,
    cold_start,
    company,
    fan_out,
    leads_figures,
    live_page,
    load,
    page,
    processes,
    readers,
    requests,
    scale,
    search,
    sweep,
    webhook,
)
from tests.bench.peers.install import DLT, POSTGRAPHILE
from tests.bench.postgres import value
from tests.process import data_directory

PARTS = {
    "board": board,
    "readers": readers,
    "search": search,
    "cold-start": cold_start,
    "sweep": sweep,
    "webhook": webhook,
    "fan-out": fan_out,
    "burst": burst,
    "load": load,
    "scale": scale,
    "page": page,
    "live-page": live_page,
    "requests": requests,
    "processes": processes,
    "teams": teams,
    "figures": leads_figures,
    "agents": agents,
    "company": company,
}
Part = Literal[tuple(PARTS)]

app = App(name="./run bench", version_flags=[])


@app.default
def bench(
    *parts: Annotated[Part, Parameter(help="What to measure; by default, everything.")],
    items: Annotated[int, Parameter(validator=validators.Number(gte=1000, modulo=100))] = 100_000,
):
    """Measure Laneway beside its peers, and print a Markdown table.

    It exits with 1 if an answer was wrong, but not for a missed target.

    Parameters
    ----------
    items
        The main size: a multiple of 100, at least 1,000. The other sizes follow from it.
    """
    if sys.platform != "linux":
        sys.exit("The benchmark reads memory from /proc, so it needs Linux.")
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    # The providers hold many objects, and a collection would be timed as the server's pause.
    gc.disable()
    with data_directory() as directory, private_cluster(directory) as url:
        return asyncio.run(_run(url, dict.fromkeys(parts or PARTS), items))


async def _run(cluster_url, parts, items):
    figures, failed, busy = [], False, os.getloadavg()[0]
    async with Lab(cluster_url, items) as lab:
        for name in parts:
            began = time.monotonic()
            try:
                figures += (measured := await PARTS[name].measure(lab))
                print(table(measured), file=sys.stderr)
            except Exception:
                traceback.print_exc()
                figures.append(Figure(name, "failed: see the error above", met=False))
                failed = True
            gc.collect()
            print(f"{name} took {time.monotonic() - began:.0f} s", file=sys.stderr)
    postgres = (await value(cluster_url, "SHOW server_version")).split()[0]
    print(
        f"{table(figures)}\n\n{items:,} items unless said. {_hardware()}; load {busy:.1f} before."
    )
    print(
        f"PostgreSQL {postgres}, Python {platform.python_version()},"
        f" PostGraphile {POSTGRAPHILE}, dlt {DLT}."
    )
    return int(failed)


def _hardware():
    named = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
    processor = named[1] if named else platform.machine()
    gigabytes = psutil.virtual_memory().total / 2**30
    return f"{len(os.sched_getaffinity(0))} cores of {processor}, {gigabytes:.0f} GB of memory"


if __name__ == "__main__":
    sys.exit(app())
