"""Installed outside the checkout, from a wheel or from a git URL, Laneway serves the demo."""

import subprocess
import sys
from pathlib import Path

import aiohttp
import pytest

from tests.process import serving
from tests.subscriber import connected
from tests.support import ROOT

UV = Path(sys.executable).with_name("uv")


def uv(*arguments):
    subprocess.run([UV, "--quiet", *arguments], cwd=ROOT, check=True)


def git_url_of_the_source(repository):
    """The checkout itself may have no history, or changes that are not committed."""
    subprocess.run(["git", "init", "--quiet", repository], check=True)
    author = ("-c", "user.name=Dana", "-c", "user.email=dana@example.com")
    git = ("git", "--git-dir", repository / ".git", "--work-tree", ROOT, *author)
    for command in (("add", "--all"), ("commit", "--quiet", "--no-gpg-sign", "--message=Work")):
        subprocess.run([*git, *command], cwd=ROOT, check=True)
    return f"git+{repository.as_uri()}"


@pytest.mark.timeout(360)
async def test_the_installed_demo_is_full_and_moving(tmp_path):
    uv("build", "--wheel", "--out-dir", tmp_path)
    uv("export", "--frozen", "--no-dev", "--no-emit-project", "-o", locked := tmp_path / "lock.txt")
    uv("venv", "--python", sys.executable, venv := tmp_path / "venv")
    uv("pip", "install", "--python", venv, "-r", locked)
    [wheel] = tmp_path.glob("*.whl")
    # The two share the libraries, since compiling those takes longer than the rest.
    for source in (wheel, git_url_of_the_source(tmp_path / "repository")):
        uv("pip", "install", "--python", venv, source)
        await check_demo(venv)
        uv("pip", "uninstall", "--python", venv, "laneway")


async def check_demo(venv):
    real = {"LINEAR_API_KEY": "lin_api_real", "LANEWAY_DATABASE_URL": "not for the demo"}
    async with serving("demo", program=[venv / "bin/laneway"], env=real) as demo:
        data = await demo.query("{ setup { demo } board { lanes { count } } scopes { lastError } }")
        assert data["setup"]["demo"]
        assert all(lane["count"] for lane in data["board"]["lanes"])
        assert not any(scope["lastError"] for scope in data["scopes"])
        viewer = (await demo.query("{ viewer { accounts } }"))["viewer"]
        assert {"github:dana", "dana.reyes@example.com"} < set(viewer["accounts"])
        for path in ("/", "/pipeline", "/static/main.js", "/static/theme.css"):
            async with aiohttp.request("GET", demo.url + path) as response:
                assert response.status == 200
        async with connected(demo.url) as client:
            await client.subscribe("subscription { lanes { changes { from to } } }")
            while all(each["from"] == each["to"] for each in (await client.next())["changes"]):
                pass
    assert demo.process.returncode == 0
    assert "Traceback" not in demo.log
