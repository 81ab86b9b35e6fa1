"""What the application holds for its routes."""

from aiohttp import web

from api.access import Access
from api.buffers import Buffers
from api.execution.runner import Runner
from api.services import Services

SERVICES = web.AppKey("services", Services)
ACCESS = web.AppKey("access", Access)
RUNNER = web.AppKey("runner", Runner)
SOCKETS = web.AppKey("sockets", set[web.WebSocketResponse])
RECEIVING = web.AppKey("receiving", Buffers)
SENDING = web.AppKey("sending", Buffers)
