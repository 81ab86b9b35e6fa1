"""The writing side of a WebSocket, which holds only so much for a client that does not read."""

import asyncio
from contextlib import suppress
from typing import Any

import orjson
from aiohttp import WSMsgType, web

from api.routes.buffers import Buffer
from api.routes.keys import SENDING

# It has room for two answers of the largest size.
MOST_UNREAD = 40_000_000
_LARGE = 100_000


class SocketWriter:
    def __init__(self, request: web.Request, socket: web.WebSocketResponse) -> None:
        self._request = request
        self._socket = socket
        self._buffers = request.app[SENDING]
        self._buffer = Buffer(self.abort)
        self._lost = False

    async def send(self, message: bytes) -> bool:
        """Never waits for the client. False where there is no room for another message."""
        if self._buffer.size and self._unread() + len(message) > MOST_UNREAD:
            self.abort()
        if self._lost:
            return False
        try:
            await self._socket.send_frame(message, WSMsgType.TEXT)
        except ConnectionError:
            self._lost = True
        paused = self._request.protocol.writing_paused
        if paused or self._buffer.size:
            self._buffers.resize(self._buffer, self._unread())
        if len(message) > _LARGE:
            # An evicted client's bytes are freed only at the loop's next turn.
            await asyncio.sleep(0)
        return not (self._lost or paused)

    async def drain(self) -> None:
        """Returns when there is room. Raises `ConnectionError`."""
        if not self._lost:
            await self._request.writer.drain()
        if self._lost:
            raise ConnectionResetError
        self._buffers.resize(self._buffer, self._unread())

    async def tell(self, **message: Any) -> None:
        with suppress(ConnectionError):
            await self.send(orjson.dumps(message))
            await self.drain()

    def abort(self) -> None:
        self._lost = True
        if self._request.transport:
            self._request.transport.abort()

    def close(self) -> None:
        """A transport that is closed in the usual way keeps its bytes until they are read."""
        if self._request.protocol.writing_paused:
            self.abort()
        self._buffers.release(self._buffer)

    def _unread(self) -> int:
        transport = self._request.transport
        return transport.get_write_buffer_size() if transport else 0


class OperationOutlet:
    """Where one operation's results go."""

    def __init__(self, writer: SocketWriter, id: str) -> None:
        self._writer = writer
        self._opening = b'{"type":"next","id":%b,"payload":' % orjson.dumps(id)

    async def send(self, message: bytes) -> bool:
        return await self._writer.send(b"".join((self._opening, message, b"}")))

    async def drain(self) -> None:
        await self._writer.drain()
