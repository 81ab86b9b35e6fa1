"""systemd checks the unit, and its command runs with only the folders that the unit gives it."""

import configparser
import re
import shlex
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.laneway.init.steps import init
from tests.process import data_directory, laneway, serving
from tests.support import ROOT, eventually, running

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="systemd is Linux's")

UNIT = (ROOT / "deploy/laneway.service").read_text()
MANUAL = (ROOT / "docs/install.md").read_text()
# PostgreSQL needs a user that has a name.
NOBODY = "65534"


def installed_under(root, text):
    """Move the program to this environment, and the other paths below `root`."""
    text = text.replace("/opt/laneway/bin", str(Path(sys.executable).parent))
    return re.sub(r"(?<![\w/])/(?=etc/laneway|var/lib/)", f"{root}/", text)


def in_the_manual(pattern):
    return re.search(pattern, MANUAL)[1]


def test_systemd_finds_no_fault_and_little_exposure(tmp_path):
    (unit := tmp_path / "laneway.service").write_text(installed_under(tmp_path, UNIT))
    analyze = ["systemd-analyze", "--recursive-errors=no", "verify", unit]
    verified = subprocess.run(analyze, capture_output=True, text=True)
    # An unknown key or a bad value is only a warning.
    assert (verified.returncode, verified.stderr) == (0, "")
    analyze = ["systemd-analyze", "security", "--offline=yes", "--threshold=20", unit]
    rated = subprocess.run(analyze, capture_output=True, text=True)
    assert rated.returncode == 0, rated.stdout


async def test_the_command_serves_with_a_read_only_system_and_stops_its_database(linear):
    with data_directory(in_memory=True) as root:
        unit = configparser.ConfigParser(interpolation=None)
        unit.read_string(installed_under(root, UNIT))
        service = unit["Service"]
        home = installed_under(
            root, in_the_manual(rf"useradd .*--home-dir (\S+) {service['User']}")
        )
        assert home == f"{root}/var/lib/{service['StateDirectory']}"
        for folder in (Path(home), root / "etc/laneway"):
            folder.mkdir(parents=True)
        confined = (
            *("bwrap", "--unshare-user", "--uid", NOBODY, "--gid", NOBODY, "--die-with-parent"),
            *("--ro-bind", "/", "/", "--dev", "/dev", "--ro-bind", root, root),
            *("--bind", home, home, "--setenv", "HOME", home),
            *("--chdir", service["WorkingDirectory"]),
            *("sh", "-c", 'set -a; . "$0"; exec "$@"', service["EnvironmentFile"]),
        )

        async with running(linear):
            flags = installed_under(root, in_the_manual(r"bin/laneway init (\S+ \S+)")).split()
            asked = await init("/", ["", "rig", "y"], linear.environment(), *flags)
            assert asked.code == 0, asked.err
            linear.create_issue("RIG", title="The first card")
            async with serving(*shlex.split(service["ExecStart"]), program=confined) as server:
                create = installed_under(root, in_the_manual(r"runuser .* -- (.* token .*)"))
                token = (await laneway(*create.split(), program=confined)).out.strip()

                async def is_mirrored():
                    return (await server.query('{ issue(ref: "RIG-1") { key } }', token))["issue"]

                await eventually(is_mirrored)
                [pid_file] = Path(home).glob("**/postmaster.pid")  # noqa: ASYNC240
                # With this mode, systemd signals only the main process.
                assert service["KillMode"] == "mixed"
                [main] = psutil.Process(server.process.pid).children()
                main.terminate()
                assert await server.process.wait() == 0
        assert not pid_file.exists()
        assert "database system is shut down" in pid_file.with_name("server.log").read_text()
