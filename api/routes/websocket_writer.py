"""A WebSocket's writer holds only so many bytes for a client that does not read."""

import asyncio
from contextlib import suppress
from typing import Any

import orjson
from aiohttp import WSMsgType, web

from api.routes.app_state import SEND_BUFFERS
from api.routes.buffers import Buffer

# This leaves room for two responses of the largest size.
MOST_UNREAD = 40_000_000
_LARGE = 100_000


class WebSocketWriter:
    def __init__(self, request: web.Request, socket: web.WebSocketResponse) -> None:
        self._request = request
        self._socket = socket
        self._buffers = request.app[SEND_BUFFERS]
        self._buffer = Buffer(self.abort)
        self._disconnected = False

    async def send(self, message: bytes) -> bool:
        """Write without waiting for the client, and return whether there is room for more."""
        if self._buffer.size and self._unread_bytes() + len(message) > MOST_UNREAD:
            self.abort()
        if self._disconnected:
            return False
        try:
            await self._socket.send_frame(message, WSMsgType.TEXT)
        except ConnectionError:
            self._disconnected = True
        paused = self._request.protocol.writing_paused
        if paused or self._buffer.size:
            self._buffers.resize(self._buffer, self._unread_bytes())
        if len(message) > _LARGE:
            # An evicted client's bytes are freed only at the loop's next iteration.
            await asyncio.sleep(0)
        return not (self._disconnected or paused)

    async def drain(self) -> None:
        """Wait until there is room for another message, or raise `ConnectionError`."""
        if not self._disconnected:
            await self._request.writer.drain()
        if self._disconnected:
            raise ConnectionResetError
        self._buffers.resize(self._buffer, self._unread_bytes())

    async def send_json(self, **message: Any) -> None:
        with suppress(ConnectionError):
            await self.send(orjson.dumps(message))
            await self.drain()

    def abort(self) -> None:
        self._disconnected = True
        if self._request.transport:
            self._request.transport.abort()

    def close(self) -> None:
        """A transport that is closed in the usual way keeps its bytes until they are read."""
        if self._request.protocol.writing_paused:
            self.abort()
        self._buffers.release(self._buffer)

    def _unread_bytes(self) -> int:
        transport = self._request.transport
        return transport.get_write_buffer_size() if transport else 0


class OperationWriter:
    """This writer wraps each of one operation's responses in a `next` message."""

    def __init__(self, writer: WebSocketWriter, id: str) -> None:
        self._writer = writer
        self._prefix = b'{"type":"next","id":%b,"payload":' % orjson.dumps(id)

    async def send(self, message: bytes) -> bool:
        return await self._writer.send(b"".join((self._prefix, message, b"}")))

    async def drain(self) -> None:
        await self._writer.drain()
