"""The server works with the lowest version of every library that `pyproject.toml` allows."""

import re
import subprocess
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import grimp
from packaging.requirements import Requirement
from packaging.version import Version

from tests.api.mcp.clients import over_http
from tests.process import laneway, serving
from tests.subscriber import connected
from tests.support import ROOT, eventually

UV = Path(sys.executable).with_name("uv")
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
REQUIREMENTS = list(map(Requirement, PROJECT["project"]["dependencies"]))
PACKAGES = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
LANES = "subscription($since: String) { lanes(since: $since) { changes { from to } } }"


def normalized(name):
    return re.sub(r"[-_.]+", "-", name).lower()


def lower_bound(requirement):
    [bound] = (each.version for each in requirement.specifier if each.operator == ">=")
    return Version(bound)


def install_lowest(venv):
    """Return the version of each library that was installed."""
    lowest = ("--resolution", "lowest-direct", "--requirements", "pyproject.toml")
    for arguments in (
        ("venv", "--python", sys.executable, venv),
        ("pip", "install", "--python", venv, "--only-binary", ":all:", *lowest),
        ("pip", "install", "--python", venv, "--no-deps", "--editable", "."),
    ):
        subprocess.run([UV, "--quiet", *arguments], cwd=ROOT, check=True)
    installed = metadata.distributions(path=list(map(str, venv.glob("lib/*/site-packages"))))
    return {normalized(each.name): Version(each.version) for each in installed}


def test_every_library_that_the_source_imports_is_declared():
    graph = grimp.build_graph(*PACKAGES, include_external_packages=True, cache_dir=None)
    imported = {name.partition(".")[0] for name in graph.modules}
    libraries = imported - {*PACKAGES, *sys.stdlib_module_names}
    declared, providers = {each.name for each in REQUIREMENTS}, metadata.packages_distributions()
    for name in libraries:
        assert declared & set(map(normalized, providers[name])), name


async def test_the_server_runs_on_the_lowest_versions(tmp_path, linear, new_database):
    installed = install_lowest(venv := tmp_path / "venv")
    # A bound that the resolver must step over would never be tried.
    assert {each.name: installed[each.name] for each in REQUIREMENTS} == {
        each.name: lower_bound(each) for each in REQUIREMENTS
    }

    id = linear.create_issue("RIG", body="**Leave** is at https://example.com")
    linear.outbox.clear()
    program = [venv / "bin/laneway"]
    database = ("--database-url", await new_database())
    flags = (*database, "--forge-linear-teams", "RIG")
    async with serving("serve", *flags, program=program, env=linear.environment()) as server:

        async def board_with_a_card():
            board = (await server.query("{ board { revision counts { todo } } }"))["board"]
            assert board["counts"] == {"todo": 1}
            return board

        revision = (await eventually(board_with_a_card))["revision"]
        html = (await server.query('{ issue(ref: "RIG-1") { bodyHtml } }'))["issue"]["bodyHtml"]
        assert "<strong>Leave</strong>" in html
        assert 'href="https://example.com"' in html

        async with over_http(server.url) as tools:
            assert (await tools.call("get_item", ref="RIG-1"))["lane"] == "TODO"

        async with connected(server.url) as client:
            await client.subscribe(LANES, since=revision)
            linear.webhook_url = f"{server.url}/webhooks/linear"
            linear.edit_issue(id, progress="started")
            assert await linear.deliver() == [200]
            assert (await client.next())["changes"] == [{"from": "TODO", "to": "IN_PROGRESS"}]
    assert server.process.returncode == 0
    assert "Traceback" not in server.log

    tenants = await laneway("tenant", "list", *database, program=program)
    assert tenants.code == 0, tenants.err
    printed = await laneway("schema", program=program)
    assert printed.out == (ROOT / "schema.graphql").read_text()
