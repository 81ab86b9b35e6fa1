"""The SDK's own client over each transport, and bare requests for what it would not send."""

import json
import sys
from contextlib import asynccontextmanager

import httpx2
from mcp import Client, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from tests.process import LANEWAY, environment_with

READS = [
    *("get_item", "search_items", "list_attention", "explain_item", "get_figures"),
    *("list_changes", "wait_for_item"),
]
WRITES = ["move_issue", "assign_issue", "comment_on_issue"]


def marked(text):
    return f"<untrusted>{text}</untrusted>"


def bearer(token):
    return {"Authorization": f"Bearer {token}"} if token else {}


class Tools:
    """The client checks each answer against the tool's output schema."""

    def __init__(self, client):
        self.client = client

    async def names(self):
        return [tool.name for tool in (await self.client.list_tools()).tools]

    async def call(self, name, **arguments):
        result = await self.client.call_tool(name, arguments)
        assert not result.is_error, result.content
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    async def refusal(self, name, **arguments):
        result = await self.client.call_tool(name, arguments)
        assert result.is_error, result.content
        return result.content[0].text

    async def pages(self, name, **arguments):
        found = [await self.call(name, **arguments)]
        while (cursor := found[-1].get("next_cursor")) and found[-1].get("has_more", True):
            found.append(await self.call(name, **arguments, cursor=cursor))
        return found


@asynccontextmanager
async def over_http(url, token=None, mode="auto"):
    # Loading the system's certificates would take longer than most of these tests.
    options = {"timeout": 120, "trust_env": False, "verify": False}
    async with (
        httpx2.AsyncClient(headers=bearer(token), **options) as http,
        Client(streamable_http_client(f"{url}/mcp", http_client=http), mode=mode) as client,
    ):
        yield Tools(client)


@asynccontextmanager
async def over_stdio(url, token=None, mode="auto", cwd="/"):
    program, *arguments = (*LANEWAY, "mcp", "--server", url)
    environment = environment_with({"LANEWAY_TOKEN": token or ""})
    command = StdioServerParameters(command=program, args=arguments, env=environment, cwd=cwd)
    async with Client(stdio_client(command, errlog=sys.__stderr__), mode=mode) as client:
        yield Tools(client)


async def post_call(rig, name, token=None, **arguments):
    """Return the HTTP status and the JSON-RPC response."""
    params = {"name": name, "arguments": arguments}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    async with rig.session.post(f"{rig.url}/mcp", json=message, headers=bearer(token)) as response:
        return response.status, await response.json()
