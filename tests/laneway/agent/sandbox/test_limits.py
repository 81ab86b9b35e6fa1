"""Each limit is tried from inside a real runner's command, and gives way with `--no-sandbox`."""

import json
import os
import sys
from base64 import b64encode
from pathlib import Path

import pytest

from laneway.agent.process.output import Output
from laneway.agent.sandbox.access import Access
from tests.laneway.agent.executors import executor_with
from tests.laneway.agent.sandbox.isolated import isolated
from tests.laneway.agent.sandbox.limits_scenario import SECRET, USERS
from tests.process import LANEWAY, laneway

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
    found = await isolated("tests.laneway.agent.sandbox.limits_scenario", database_url)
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


async def test_flags_and_the_servers_address_decide_what_the_proxy_reaches():
    login = b64encode(b"dana:made-up").decode()
    # The test's own hosts answer 404, and the company's proxy 418.
    assert await isolated("tests.laneway.agent.sandbox.proxy_scenario") == {
        "by default": [404, 403, 403],
        "a public server": [403, 403, 403],
        "a network that holds the server": [404, 403],
        "a domain": [404, 403],
        "behind a proxy": [418, 403],
        "asked of the proxy": [
            [
                "CONNECT model.example:8000 HTTP/1.1",
                "Host: model.example:8000",
                f"Proxy-Authorization: Basic {login}",
            ]
        ],
    }


@pytest.mark.skipif(os.geteuid() != 0, reason="only root owns these files")
async def test_roots_command_is_an_ordinary_user_who_cannot_change_devices(tmp_path):
    script = """import os
open("/dev/null", "w").write("usable")
sealed = [os.statvfs(each).f_flag & os.ST_RDONLY for each in ("/dev/null", 0, "/proc", "/usr")]
print(os.getuid(), all(sealed), os.path.exists("/etc/shadow"))"""
    launcher = (await executor_with(tmp_path)).launcher
    await launcher.run_sandboxed(
        [sys.executable, "-c", script], Access(Path("/")), out := Output(), 60
    )
    assert out.tail == "1000 True False\n"


async def test_with_no_namespaces_the_runner_refuses_to_start_and_says_what_to_do(tmp_path):
    # The limit belongs to the user namespace that `unshare` makes here.
    forbidding = 'echo 0 > /proc/sys/user/max_user_namespaces; exec "$@"'
    ran = await laneway(
        *("agent", "run", "--name=Ryo", f"--workspace={tmp_path}", "--", "true"),
        program=["unshare", "--net", "--map-root-user", "sh", "-ec", forbidding, "sh", *LANEWAY],
    )
    assert ran.code == 1
    for words in ("cannot confine the command here", "user namespaces", "--no-sandbox"):
        assert words in ran.err.splitlines()[-1]
