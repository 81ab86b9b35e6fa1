"""The manual's own nginx settings, in a real nginx, with TLS."""

import asyncio
import re
import shutil
import subprocess

import aiohttp
import pytest

from fixtures.linear import LinearSimulator
from model.access.roles import Role
from model.services.access import create_token
from tests.process import free_port
from tests.subscriber import Subscriber
from tests.support import ROOT, eventually

NGINX = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")


def settings_for(folder, port, upstream):
    manual = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/deployment.md").read_text(), re.S)[1]
    manual = manual.replace("listen 443", f"listen 127.0.0.1:{port}").replace("/etc/ssl/", "")
    paths = (f"{each}_temp_path ." for each in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    return (
        f"daemon off; master_process off; pid {folder}/pid; events {{}}"
        f" http {{ access_log off; {'; '.join(paths)};"
        f" {manual.replace('http://127.0.0.1:8420', upstream)} }}"
    )


@pytest.fixture
def certificate(tmp_path):
    make = (
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=board -keyout board.key -out board.pem"
    )
    subprocess.run(make.split(), cwd=tmp_path, check=True, capture_output=True)


@pytest.mark.skipif(not NGINX, reason="nginx is not installed")
@pytest.mark.usefixtures("certificate")
async def test_webhooks_tokens_and_subscriptions_pass_the_proxy(rig_for, tmp_path):
    rig, port = await rig_for(linear := LinearSimulator()), free_port()
    url = f"https://127.0.0.1:{port}"
    (file := tmp_path / "nginx.conf").write_text(settings_for(tmp_path, port, rig.url))
    nginx = await asyncio.create_subprocess_exec(NGINX, "-e", "stderr", "-p", tmp_path, "-c", file)
    connector, jar = aiohttp.TCPConnector(ssl=False), aiohttp.CookieJar(unsafe=True)
    try:
        async with aiohttp.ClientSession(url, connector=connector, cookie_jar=jar) as browser:
            await eventually((tmp_path / "pid").exists)
            assert (await browser.get("/")).status == 403

            token = await create_token(rig.store, "dana", Role.READ)
            await rig.session.get(rig.url, headers={"Authorization": f"Bearer {token}"})
            assert (await browser.get("/")).status == 401
            signed_in = await browser.post(
                "/session", json={"token": token}, headers={"Origin": url}
            )
            assert signed_in.cookies["laneway_token"]["secure"]

            socket = await browser.ws_connect(
                "/graphql", protocols=["graphql-transport-ws"], origin=url
            )
            await socket.send_json({"type": "connection_init"})
            await (client := Subscriber(socket)).message()
            await client.subscribe("subscription { counts { todo } }")
            assert await client.next() == {"todo": 0}

            linear.create_issue("RIG")
            [sent] = linear.outbox
            await browser.post("/webhooks/linear", data=sent.body, headers=sent.headers)
            await rig.drain()
            assert await client.next() == {"todo": 1}
    finally:
        nginx.kill()
        await nginx.wait()
