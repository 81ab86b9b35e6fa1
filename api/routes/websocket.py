"""GraphQL is served over a WebSocket with the `graphql-transport-ws` protocol.

Strawberry's own handler executes and encodes each event once per subscriber; this one sends bytes
that subscribers share.
"""

import asyncio
import sys
from contextlib import nullcontext
from typing import Any

from aiohttp import WSMsgType, web
from graphql import GraphQLError, OperationType, located_error

from api.execution import responses
from api.execution.garbage import GARBAGE
from api.execution.operation import Rejected, prepare
from api.routes.app_state import ACCESS, EXECUTOR, SOCKETS
from api.routes.websocket_writer import OperationWriter, WebSocketWriter
from model.access.roles import Grant
from model.errors import DatabaseDown, Overloaded
from model.program import PROGRAM
from model.text import load_json

PROTOCOL = "graphql-transport-ws"
LARGEST_MESSAGE = 1024 * 1024
MOST_OPERATIONS = 100
# The messages that started a connection's operations are kept while those run.
MOST_REQUEST_BYTES = 4_000_000
QUERIES_AT_ONCE = 2
INIT_SECONDS = 10
HEARTBEAT_SECONDS = 20
# A close frame has room for 123 bytes.
_LOCKED_REASON = (
    "Laneway has locked itself: it has no token, and is reached from outside;"
    f" run: {PROGRAM} doctor"
)


class _Close(Exception):
    def __init__(self, code: int, reason: str) -> None:
        self.code, self.reason = code, reason


class WebSocketHandler:
    def __init__(self, request: web.Request) -> None:
        self._request = request
        self._access = request.app[ACCESS]
        self._executor = request.app[EXECUTOR]
        self._socket = web.WebSocketResponse(
            protocols=[PROTOCOL],
            heartbeat=HEARTBEAT_SECONDS,
            max_msg_size=LARGEST_MESSAGE,
            compress=False,
            timeout=1,
            # A write never waits: whoever writes drains, where it can afford to.
            writer_limit=sys.maxsize,
        )
        self._writer = WebSocketWriter(request, self._socket)
        self._grant: Grant | None = None
        self._operations: dict[str, asyncio.Task[None]] = {}
        self._request_bytes = 0
        self._query_slots = asyncio.Semaphore(QUERIES_AT_ONCE)
        self._watchdog: asyncio.Task[None] | None = None

    async def serve(self) -> web.WebSocketResponse:
        socket, open_sockets = self._socket, self._request.app[SOCKETS]
        await socket.prepare(self._request)
        open_sockets.add(socket)
        self._watchdog = asyncio.create_task(self._close_after_init_timeout())
        try:
            if socket.ws_protocol != PROTOCOL:
                raise _Close(4406, f"the subprotocol must be {PROTOCOL}")
            async for message in socket:
                if message.type is not WSMsgType.TEXT:
                    raise _Close(4400, "messages must be text")
                await self._handle(message.data)
        except _Close as close:
            await self._close(close.code, close.reason)
        except DatabaseDown:
            await self._close(1013, "the database is out of reach")
        finally:
            open_sockets.discard(socket)
            for task in (self._watchdog, *self._operations.values()):
                task.cancel()
            self._writer.close()
        return socket

    async def _handle(self, text: str) -> None:
        GARBAGE.add(len(text))
        try:
            message = load_json(text.encode())
        except ValueError:
            raise _Close(4400, "the message is not JSON") from None
        match message:
            case {"type": "connection_init"}:
                await self._init(message.get("payload"))
            case {"type": "subscribe", "id": str(id), "payload": payload} if len(id) <= 200:
                await self._start(id, payload, len(text))
            case {"type": "complete", "id": str(id)}:
                if task := self._operations.pop(id, None):
                    task.cancel()
            case {"type": "ping"}:
                await self._writer.send_json(type="pong")
            case {"type": "pong"}:
                pass
            case _:
                raise _Close(4400, f"the message is not one of {PROTOCOL}")

    async def _init(self, payload: Any) -> None:
        if self._grant:
            raise _Close(4429, "too many initialisation requests")
        given = {str(k).lower(): v for k, v in payload.items()} if isinstance(payload, dict) else {}
        token = str(given.get("token") or given.get("authorization") or "").removeprefix("Bearer ")
        if not (grant := await self._access.authenticate(self._request, token)):
            raise _Close(4403, self._why_denied())
        assert self._watchdog
        self._watchdog.cancel()
        self._grant, self._watchdog = grant, asyncio.create_task(self._close_on_revocation(grant))
        await self._writer.send_json(type="connection_ack")

    async def _start(self, id: str, payload: Any, size: int) -> None:
        if not self._grant or not self._access.is_valid(self._grant):
            raise _Close(4401, "unauthorized")
        if id in self._operations:
            raise _Close(4409, "a subscriber with this id already exists")
        if len(self._operations) >= MOST_OPERATIONS:
            limit = f"{MOST_OPERATIONS} subscriptions"
        elif self._request_bytes + size > MOST_REQUEST_BYTES:
            limit = "4 MB of requests"
        else:
            task = self._operations[id] = asyncio.create_task(
                self._run_operation(id, payload, self._grant)
            )
            self._count_request(size)
            task.add_done_callback(lambda _: self._count_request(-size))
            return
        error = GraphQLError(f"a connection may hold at most {limit}")
        await self._writer.send_json(type="error", id=id, payload=responses.format_errors([error]))

    def _count_request(self, size: int) -> None:
        self._request_bytes += size

    async def _run_operation(self, id: str, payload: Any, grant: Grant) -> None:
        writer = OperationWriter(self._writer, id)
        last_message: dict[str, Any] = {"type": "complete"}
        try:
            request = prepare(payload, grant.role)
            if request.operation.type is OperationType.SUBSCRIPTION:
                await self._executor.subscribe(request, grant, writer)
            else:
                # A query keeps its slot until it is read, so a client that does not read starts
                # no more. An agent runner's mutation may wait for a minute, and takes none.
                is_query = request.operation.type is OperationType.QUERY
                async with self._query_slots if is_query else nullcontext():
                    await writer.send(await self._executor.execute(request, grant))
                    await writer.drain()
        except Rejected as rejected:
            last_message = {"type": "error", "payload": responses.format_errors(rejected.errors)}
        except (DatabaseDown, Overloaded) as error:
            last_message = {
                "type": "error",
                "payload": responses.format_errors([located_error(error)]),
            }
        except ConnectionError:
            return
        del self._operations[id]
        await self._writer.send_json(id=id, **last_message)

    async def _close_after_init_timeout(self) -> None:
        await asyncio.sleep(INIT_SECONDS)
        await self._close(4408, "connection initialisation timeout")

    async def _close_on_revocation(self, grant: Grant) -> None:
        await self._access.until_revoked(grant)
        for task in self._operations.values():
            task.cancel()
        ended = "the session has ended" if grant.is_session else "the token was revoked or expired"
        await self._close(4403, ended if grant.digest else self._why_denied())

    def _why_denied(self) -> str:
        return _LOCKED_REASON if self._access.is_locked else "send a valid token"

    async def _close(self, code: int, reason: str) -> None:
        await self._socket.close(code=code, message=reason.encode(), drain=False)
