"""`laneway mcp`, as a real process."""

import asyncio
import json
import signal
import sys

import pytest
from mcp import MCPError

from api.routes.app_state import MCP_WAITS
from laneway.mcp.remote import RemoteServer
from laneway.server import listening
from model.access.roles import Role
from model.errors import Refused
from model.services.access import create_token, revoke_token
from tests.api.mcp.clients import READS, over_stdio
from tests.process import LANEWAY, environment_with, free_port, laneway
from tests.support import eventually


async def test_it_outlives_the_servers_absence_restart_and_refusal(rig_for, linear):
    rig, port = await rig_for(linear), free_port()
    linear.create_issue("RIG")
    await rig.sync()
    token = await create_token(rig.store, "ci", Role.READ)

    async def begin_wait(application):
        call = asyncio.create_task(tools.call("wait_for_item", ref="RIG-1", until="done"))
        await eventually(lambda: len(application[MCP_WAITS]) == 1)
        return call

    async with over_stdio(f"127.0.0.1:{port}/mcp", token) as tools:
        with pytest.raises(MCPError, match=f"cannot reach Laneway at http://127.0.0.1:{port}:"):
            await tools.names()

        async with listening(application := rig.laneway.application(), "127.0.0.1", port):
            assert await tools.names() == READS
            (await begin_wait(application)).cancel()
            await eventually(lambda: len(application[MCP_WAITS]) == 0)
            call = await begin_wait(application)
        assert (await call)["outcome"] == "INTERRUPTED"
        assert "cannot reach Laneway" in await tools.refusal("get_item", ref="RIG-1")

        async with listening(application := rig.laneway.application(), "127.0.0.1", port):
            assert (await tools.call("get_item", ref="RIG-1"))["lane"] == "TODO"
            with pytest.raises(MCPError, match="there is no tool"):
                await tools.call("get_items")
            await revoke_token(rig.store, "ci")

            async def is_refused():
                result = await tools.client.call_tool("get_item", {"ref": "RIG-1"})
                return "wants a valid token in LANEWAY_TOKEN" in result.content[0].text

            await eventually(is_refused)


async def test_a_wrong_token_is_told_on_stderr_and_no_project_redirects_it(rig_for, tmp_path):
    rig = await rig_for()
    await create_token(rig.store, "ci", Role.READ)
    (tmp_path / "laneway.toml").write_text("if this were read, it would be refused")
    environment = {"LANEWAY_SERVER": rig.url, "LANEWAY_TOKEN": "lw_wrong"}
    done = await laneway("mcp", env=environment, cwd=tmp_path)
    assert (done.code, done.out) == (1, "")
    assert f"Laneway at {rig.url} wants a valid token in LANEWAY_TOKEN" in done.err
    assert "lw_wrong" not in done.err


async def test_an_address_that_gives_no_tools_is_told_apart(rig_for):
    rig = await rig_for()
    with pytest.raises(Refused, match=r"does not serve MCP as Laneway does \(HTTP status 404\)"):
        await RemoteServer(rig.session, f"{rig.url}/elsewhere").request("ping")
    rig.session.headers["X-Forwarded-For"] = "203.0.113.9"
    with pytest.raises(Refused, match="refused the request: with no token"):
        await RemoteServer(rig.session, rig.url).request("ping")


async def test_the_oldest_protocol_works_and_a_signal_ends_it_with_its_input_open(rig_for):
    rig, pipe = await rig_for(), asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        *LANEWAY, "mcp", "--server", rig.url, env=environment_with(), stdin=pipe, stdout=pipe
    )
    try:
        client = {"name": "test", "version": "1"}
        params = {"protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": client}
        message = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params}
        process.stdin.write(f"{json.dumps(message)}\n".encode())
        result = json.loads(await process.stdout.readline())["result"]
        assert result["protocolVersion"] == "2024-11-05"
    finally:
        process.terminate()
    assert await process.stdout.read() == b""
    assert await process.wait() == -signal.SIGTERM


async def test_neither_the_server_nor_the_command_line_imports_the_sdk_at_its_start():
    script = "import sys, api.app, laneway.cli.mcp; print('mcp' in sys.modules)"
    assert (await laneway("-c", script, program=[sys.executable])).out == "False\n"
