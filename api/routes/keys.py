"""What the application holds for its routes."""

from aiohttp import web

from api.auth.access import Access
from api.dependencies import Dependencies
from api.execution.executor import Runner
from api.routes.buffers import Buffers

DEPENDENCIES = web.AppKey("services", Dependencies)
ACCESS = web.AppKey("access", Access)
RUNNER = web.AppKey("runner", Runner)
SOCKETS = web.AppKey("sockets", set[web.WebSocketResponse])
RECEIVING = web.AppKey("receiving", Buffers)
SENDING = web.AppKey("sending", Buffers)
