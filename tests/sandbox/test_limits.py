"""Each limit is tried from inside a real runner's command, and gives way with `--no-sandbox`."""

import asyncio
import json
import os
import sys

import pytest

from tests.process import data_directory, environment_with
from tests.sandbox.scene import SECRET, USERS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux confines")

ORDINARY_WORK = {
    *("read the workspace's docs", "read what a flag names", "write what a flag names"),
    *("write its home", "write a temporary file", "get a passed variable", "commit"),
    *("use a virtual environment", "reach its own server"),
    *("reach the internet", "tunnel to the internet"),
    *(
        f"{verb} {host} that a flag names"
        for verb in ("reach", "connect to")
        for host in ("a local model", "a registry", "an address")
    ),
}


async def test_each_limit_holds_for_root_and_a_plain_user_and_only_in_the_sandbox(database_url):
    with data_directory() as directory:
        scene = await asyncio.create_subprocess_exec(
            *("unshare", "--net", "--mount", *(["--map-root-user"] if os.geteuid() else [])),
            *(sys.executable, "-m", "tests.sandbox.scene", database_url, directory),
            env=environment_with({"PATH": f"{os.environ['PATH']}:/usr/sbin:/sbin"}),
        )
        assert await scene.wait() == 0
        found = json.loads((directory / "found.json").read_text())
    for user in USERS:
        confined, unconfined = found["confined"][user], found["unconfined"][user]
        assert {what for what, done in confined["achieved"].items() if done} == ORDINARY_WORK
        assert [what for what, done in unconfined["achieved"].items() if not done] == []
        assert len(confined["achieved"]) == len(ORDINARY_WORK) + 29
        assert "--allow-host wiki.example:8000" in confined["outputs"][0]
        for run in (confined, unconfined):
            assert SECRET not in json.dumps(run)
            assert run["said"][-1].startswith("I used ***.")
            assert "The key is ***" in run["log"]
            assert "The key is ***" in run["outputs"][1]
