"""Runs a module in network and mount namespaces of its own."""

import asyncio
import json
import os
import sys

from tests.process import data_directory, environment_with


async def isolated(module, *arguments):
    """The module is given a folder as its last argument, and leaves `found.json` there."""
    with data_directory() as directory:
        process = await asyncio.create_subprocess_exec(
            *("unshare", "--net", "--mount", *(["--map-root-user"] if os.geteuid() else [])),
            *(sys.executable, "-m", module, *arguments, directory),
            env=environment_with({"PATH": f"{os.environ['PATH']}:/usr/sbin:/sbin"}),
        )
        assert await process.wait() == 0
        return json.loads((directory / "found.json").read_text())
