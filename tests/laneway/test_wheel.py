"""The built wheel, installed outside the checkout, serves the demo."""

import subprocess
import sys
from pathlib import Path

import aiohttp

from tests.process import serving
from tests.subscriber import connected
from tests.support import ROOT

UV = Path(sys.executable).with_name("uv")


def uv(*arguments):
    subprocess.run([UV, "--quiet", *arguments], cwd=ROOT, check=True)


async def test_the_installed_demo_is_full_and_moving(tmp_path):
    uv("build", "--wheel", "--out-dir", tmp_path)
    uv("export", "--frozen", "--no-dev", "--no-emit-project", "-o", locked := tmp_path / "lock.txt")
    uv("venv", "--python", sys.executable, venv := tmp_path / "venv")
    uv("pip", "install", "--python", venv, "-r", locked)
    uv("pip", "install", "--python", venv, *tmp_path.glob("*.whl"))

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
