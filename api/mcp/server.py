"""Offers the tools through the SDK's server, to one caller."""

from functools import partial
from typing import Any

import orjson
from mcp import MCPError, types
from mcp.server import Server
from pydantic import ValidationError

from api import caller
from api.mcp.arguments import describe_faults
from api.mcp.caller_api import CallerApi
from api.mcp.instructions import INSTRUCTIONS
from api.mcp.json_schemas import schema_of
from api.mcp.tool import Tool
from api.mcp.tools import TOOLS
from model.errors import DatabaseDown, Overloaded, Refused


def _described(tool: Tool[Any]) -> types.Tool:
    writes = tool.mutation is not None
    return types.Tool(
        name=tool.name,
        title=tool.title,
        description=tool.description,
        input_schema=schema_of(tool.arguments, "validation"),
        output_schema=schema_of(tool.answer, "serialization"),
        annotations=types.ToolAnnotations(
            read_only_hint=not writes,
            destructive_hint=tool.overwrites,
            idempotent_hint=tool.overwrites or not writes,
            # A read stays in the mirror, but what it returns was written by anyone at a provider.
            open_world_hint=True,
        ),
    )


_DESCRIPTIONS = {name: _described(tool) for name, tool in TOOLS.items()}


def server_for(api: CallerApi) -> Server[Any]:
    return Server(
        "laneway",
        title="Laneway",
        version=api.dependencies.version,
        instructions=INSTRUCTIONS,
        # No argument is mirrored in a header, so the SDK need not list the tools for each call.
        get_tool_input_schema=lambda _: None,
        on_list_tools=partial(_list_tools, api),
        on_call_tool=partial(_call_tool, api),
    )


async def _list_tools(api: CallerApi, *_: object) -> types.ListToolsResult:
    offered = (tool for tool in TOOLS.values() if not tool.mutation or api.allows(tool.mutation))
    return types.ListToolsResult(tools=[_DESCRIPTIONS[tool.name] for tool in offered])


async def _call_tool(
    api: CallerApi, _: object, params: types.CallToolRequestParams
) -> types.CallToolResult:
    if not (tool := TOOLS.get(params.name)):
        raise MCPError(types.INVALID_PARAMS, f"there is no tool {params.name[:100]!r}")
    try:
        arguments = tool.arguments.model_validate(params.arguments or {})
    except ValidationError as error:
        return _failure(describe_faults(error, tool.arguments))
    try:
        running = tool.run(api, arguments)
        # A write runs to its end, whoever is left to hear of it.
        answer = await (running if tool.mutation else caller.cancel_on_leaving(running))
    except Refused as refusal:
        return _failure(str(refusal))
    except (DatabaseDown, Overloaded) as error:
        return _failure(f"Laneway cannot do this just now, so try again soon: {error}")
    if answer is None:
        return _failure("the caller has left")
    content = answer.as_json()
    text = types.TextContent(text=orjson.dumps(content).decode())
    return types.CallToolResult(content=[text], structured_content=content)


def _failure(message: str) -> types.CallToolResult:
    """A model is shown a failed result, and can mend its call. A protocol error it may not see."""
    return types.CallToolResult(content=[types.TextContent(text=message)], is_error=True)
