"""GraphQL over a WebSocket: the `graphql-transport-ws` protocol.

Strawberry's own handler executes and encodes each event once per subscriber; this one sends bytes
that subscribers share.
"""

import asyncio
import sys
from contextlib import nullcontext
from typing import Any

from aiohttp import WSMsgType, web
from graphql import GraphQLError, OperationType, located_error

from api.execution import results
from api.execution.garbage import GARBAGE
from api.execution.operation import Rejected, prepare
from api.routes.keys import ACCESS, RUNNER, SOCKETS
from api.routes.outlet import OperationOutlet, SocketWriter
from model.access.roles import Grant
from model.errors import DatabaseDown, Overloaded
from model.program import PROGRAM
from model.text import load_json

PROTOCOL = "graphql-transport-ws"
LARGEST_MESSAGE = 1024 * 1024
MOST_OPERATIONS = 100
# Of the messages that started a connection's operations, which are kept while those run.
MOST_REQUEST_BYTES = 4_000_000
QUERIES_AT_ONCE = 2
INIT_SECONDS = 10
HEARTBEAT_SECONDS = 20
# A close frame has room for 123 bytes.
_LOCKED = (
    "Laneway has locked itself: it has no token, and is reached from outside;"
    f" run: {PROGRAM} doctor"
)


class _Close(Exception):
    def __init__(self, code: int, reason: str) -> None:
        self.code, self.reason = code, reason


class Socket:
    def __init__(self, request: web.Request) -> None:
        self._request = request
        self._access = request.app[ACCESS]
        self._runner = request.app[RUNNER]
        self._socket = web.WebSocketResponse(
            protocols=[PROTOCOL],
            heartbeat=HEARTBEAT_SECONDS,
            max_msg_size=LARGEST_MESSAGE,
            compress=False,
            timeout=1,
            # A write never waits: whoever writes drains, where it can afford to.
            writer_limit=sys.maxsize,
        )
        self._writer = SocketWriter(request, self._socket)
        self._grant: Grant | None = None
        self._operations: dict[str, asyncio.Task[None]] = {}
        self._request_bytes = 0
        self._query_turns = asyncio.Semaphore(QUERIES_AT_ONCE)
        self._guard: asyncio.Task[None] | None = None

    async def serve(self) -> web.WebSocketResponse:
        socket, open_sockets = self._socket, self._request.app[SOCKETS]
        await socket.prepare(self._request)
        open_sockets.add(socket)
        self._guard = asyncio.create_task(self._await_init())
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
            for task in (self._guard, *self._operations.values()):
                task.cancel()
            self._writer.close()
        return socket

    async def _handle(self, text: str) -> None:
        GARBAGE.expect(len(text))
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
                await self._writer.tell(type="pong")
            case {"type": "pong"}:
                pass
            case _:
                raise _Close(4400, f"the message is not one of {PROTOCOL}")

    async def _init(self, payload: Any) -> None:
        if self._grant:
            raise _Close(4429, "too many initialisation requests")
        given = {str(k).lower(): v for k, v in payload.items()} if isinstance(payload, dict) else {}
        token = str(given.get("token") or given.get("authorization") or "").removeprefix("Bearer ")
        if not (grant := await self._access.grant(self._request, token)):
            raise _Close(4403, self._why_denied())
        assert self._guard
        self._guard.cancel()
        self._grant, self._guard = grant, asyncio.create_task(self._await_revocation(grant))
        await self._writer.tell(type="connection_ack")

    async def _start(self, id: str, payload: Any, size: int) -> None:
        if not self._grant or not self._access.holds(self._grant):
            raise _Close(4401, "unauthorized")
        if id in self._operations:
            raise _Close(4409, "a subscriber with this id already exists")
        if len(self._operations) >= MOST_OPERATIONS:
            limit = f"{MOST_OPERATIONS} subscriptions"
        elif self._request_bytes + size > MOST_REQUEST_BYTES:
            limit = "4 MB of requests"
        else:
            task = self._operations[id] = asyncio.create_task(
                self._operate(id, payload, self._grant)
            )
            self._count_request(size)
            task.add_done_callback(lambda _: self._count_request(-size))
            return
        error = GraphQLError(f"a connection may hold at most {limit}")
        await self._writer.tell(type="error", id=id, payload=results.formatted([error]))

    def _count_request(self, size: int) -> None:
        self._request_bytes += size

    async def _operate(self, id: str, payload: Any, grant: Grant) -> None:
        outlet = OperationOutlet(self._writer, id)
        ending: dict[str, Any] = {"type": "complete"}
        try:
            request = prepare(payload, grant.role)
            if request.operation.type is OperationType.SUBSCRIPTION:
                await self._runner.follow(request, grant, outlet)
            else:
                # A query keeps its turn until it is read, so a client that does not read starts
                # no more. A runner's mutation may wait for a minute, and takes none.
                is_query = request.operation.type is OperationType.QUERY
                async with self._query_turns if is_query else nullcontext():
                    await outlet.send(await self._runner.answer(request, grant))
                    await outlet.drain()
        except Rejected as rejected:
            ending = {"type": "error", "payload": results.formatted(rejected.errors)}
        except (DatabaseDown, Overloaded) as error:
            ending = {"type": "error", "payload": results.formatted([located_error(error)])}
        except ConnectionError:
            return
        del self._operations[id]
        await self._writer.tell(id=id, **ending)

    async def _await_init(self) -> None:
        await asyncio.sleep(INIT_SECONDS)
        await self._close(4408, "connection initialisation timeout")

    async def _await_revocation(self, grant: Grant) -> None:
        await self._access.until_revoked(grant)
        for task in self._operations.values():
            task.cancel()
        await self._close(4403, "the token was revoked" if grant.digest else self._why_denied())

    def _why_denied(self) -> str:
        return _LOCKED if self._access.awaits_token else "send a valid token"

    async def _close(self, code: int, reason: str) -> None:
        await self._socket.close(code=code, message=reason.encode(), drain=False)
