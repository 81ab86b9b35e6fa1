"""Speaks MCP over stdio through the SDK, and leaves the tools to the running server."""

from functools import partial

import aiohttp
import structlog
from mcp import MCPError, stdio_server, types
from mcp.server import Server

from api.mcp.instructions import INSTRUCTIONS
from laneway import version
from laneway.agent.client.api import token_headers
from laneway.mcp.remote import RemoteServer
from model.errors import Refused

log = structlog.get_logger()


async def serve(url: str) -> bool:
    """Serve until standard input ends. Return whether the server could be used at the start."""
    # A call that waits must hold up no other, and no connection may be one from before a restart.
    connector = aiohttp.TCPConnector(limit=0, force_close=True)
    async with aiohttp.ClientSession(headers=token_headers(), connector=connector) as session:
        remote = RemoteServer(session, url)
        # A client shows its user why a request failed, but not why a command exited.
        is_usable = await _check(remote)
        server = Server(
            "laneway",
            title="Laneway",
            version=version.running(),
            instructions=INSTRUCTIONS,
            on_list_tools=partial(_list_tools, remote),
            on_call_tool=partial(_call_tool, remote),
        )
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())
    return is_usable


async def _check(remote: RemoteServer) -> bool:
    try:
        await remote.request("ping")
    except (Refused, MCPError) as problem:
        log.warning(str(problem))
        return False
    return True


async def _list_tools(remote: RemoteServer, *_: object) -> types.ListToolsResult:
    try:
        return types.ListToolsResult.model_validate(await remote.request("tools/list"))
    except Refused as refusal:
        log.warning(str(refusal))
        raise MCPError(types.INTERNAL_ERROR, str(refusal)) from None


async def _call_tool(
    remote: RemoteServer, _: object, params: types.CallToolRequestParams
) -> types.CallToolResult:
    """The SDK cancels this when its client does. That closes the request, which ends a wait."""
    try:
        result = await remote.request(
            "tools/call", name=params.name, arguments=params.arguments or {}
        )
    except Refused as refusal:
        log.warning(str(refusal))
        return types.CallToolResult(content=[types.TextContent(text=str(refusal))], is_error=True)
    return types.CallToolResult.model_validate(result)
