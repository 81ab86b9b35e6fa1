"""Routes find the application's shared objects under these keys."""

import asyncio

from aiohttp import web

from api.auth.access import Access
from api.dependencies import Dependencies
from api.execution.executor import Executor
from api.mcp.waits import Waits
from api.routes.buffers import Buffers

DEPENDENCIES = web.AppKey("dependencies", Dependencies)
ACCESS = web.AppKey("access", Access)
EXECUTOR = web.AppKey("executor", Executor)
SOCKETS = web.AppKey("sockets", set[web.WebSocketResponse])
RECEIVE_BUFFERS = web.AppKey("receive_buffers", Buffers)
SEND_BUFFERS = web.AppKey("send_buffers", Buffers)
EXPORTING = web.AppKey("exporting", asyncio.Semaphore)
MCP_WAITS = web.AppKey("mcp_waits", Waits)
