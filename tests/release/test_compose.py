"""The manual's first start with Compose, with each container's commands run outside one."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import asynccontextmanager
from functools import partial

import pytest

from laneway import version
from laneway.cluster.binaries import binaries
from tests.conda_programs import conda_program
from tests.laneway.init.steps import addresses_of, init
from tests.process import data_directory, environment_with, free_port, laneway, serving
from tests.release.image import Image
from tests.support import ROOT, eventually, running

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the images are Linux's")

_MANUAL = (ROOT / "docs/install.md").read_text().partition("## With Compose")[2]
BEFORE_COMPOSE, _, FIRST_START = re.search(r"```sh\n(.*?)```", _MANUAL, re.S)[1].partition(
    "docker compose build\n"
)


def services_in(project):
    """Return the services as Compose itself reads them, with their variables filled in."""
    command = [conda_program("docker-compose", "2"), "config", "--format=json"]
    read = subprocess.run(command, cwd=project, env=environment_with(), capture_output=True)
    assert (read.returncode, read.stderr) == (0, b"")
    return json.loads(read.stdout)["services"]


@pytest.fixture
def project(tmp_path):
    shutil.copytree(ROOT / "deploy", tmp_path / "project/deploy")
    shutil.copy(ROOT / "compose.yaml", tmp_path / "project")
    subprocess.run(["sh", "-ec", BEFORE_COMPOSE], cwd=tmp_path / "project", check=True)
    return tmp_path / "project"


@asynccontextmanager
async def postgres_as(service):
    """Start it as its image would, and yield its port and a function that runs `psql`."""
    port, variables = free_port(), service["environment"]
    env = variables | {"PATH": f"{binaries(None)}:{os.defpath}", "PGPORT": str(port)}
    with data_directory(in_memory=True) as folder:
        folder.chmod(0o777)
        env |= {"PGDATA": str(folder / "data"), "PGHOST": str(folder), "PGUSER": "postgres"}
        user = {"env": env, "cwd": "/", "user": "nobody" if os.geteuid() == 0 else None}
        run = partial(subprocess.run, text=True, stdout=subprocess.PIPE, **user)
        passwords = ("--auth-local=trust", "--auth-host=scram-sha-256")
        run(["initdb", "--username=postgres", "--no-sync", *passwords], check=True)

        def psql(script):
            command = ["psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--tuples-only"]
            return run(command, input=script, check=True).stdout.strip()

        with subprocess.Popen([*service["command"], "-k", folder], **user) as server:  # noqa: ASYNC220
            try:
                await eventually(lambda: run(service["healthcheck"]["test"][1:]).returncode == 0)
                for mount in service["volumes"]:
                    if mount["target"].startswith("/docker-entrypoint-initdb.d/"):
                        psql((ROOT / mount["source"]).read_text())
                yield port, psql
            finally:
                run(["pg_ctl", "stop", "--mode=immediate"])
                server.wait()


@pytest.mark.timeout(360)
async def test_the_first_start_ends_in_a_healthy_board(project, linear, tmp_path):
    image = Image(tmp_path / "image").build()
    entry_point, command = image.command("ENTRYPOINT"), image.command("CMD")
    services, port = services_in(project), free_port()
    [mount], [published] = services["laneway"]["volumes"], services["laneway"]["ports"]
    assert image.inside(mount["target"]) == str(image.workdir)
    assert str(published["target"]) == image.variables["LANEWAY_PORT"] == image.declared["EXPOSE"]
    if os.geteuid() == 0:
        assert f":{image.declared['USER']}::" in (image.root / "etc/passwd").read_text()
    *runs, up = FIRST_START.splitlines()
    set_up, create_token = (shlex.split(line.partition(" laneway ")[2]) for line in runs)
    assert (set_up, up) == (["init"], "docker compose up --detach")

    async with postgres_as(services["postgres"]) as (database_port, psql), running(linear):

        def container():
            env = image.variables | services_in(project)["laneway"]["environment"]
            url = env["LANEWAY_DATABASE_URL"].replace("postgres:5432", f"127.0.0.1:{database_port}")
            env |= {"LANEWAY_DATABASE_URL": url, "LANEWAY_PORT": str(port)}
            return {"env": env, "cwd": mount["source"], "program": entry_point}

        async def is_healthy():
            probe = container() | {"program": image.command("HEALTHCHECK")}
            return (await laneway(**probe)).code == 0

        answers = ["linear", "", linear.api_key, "rig", "y"]
        env = container()["env"] | addresses_of(linear)
        asked = await init(mount["source"], answers, env, program=entry_point)
        assert asked.code == 0, asked.err
        token = await laneway(*create_token, **container())
        assert token.code == 0, token.err
        assert not await is_healthy()

        linear.create_issue("RIG", title="Über the wall")
        async with serving(*command, port=port, **container()) as server:
            server.url = f"http://127.0.0.1:{port}"
            assert await is_healthy()

            async def found():
                query = '{ issues(filter: {search: "über"}) { totalCount } setup { version } }'
                data = await server.query(query, token.out.strip())
                return data["issues"]["totalCount"] and data["setup"]["version"]

            assert await eventually(found) == version.of_source()
        assert server.process.returncode == 0
        assert (
            psql("SELECT rolsuper OR rolbypassrls FROM pg_roles WHERE rolname = 'laneway'") == "f"
        )
