"""The runner's one way to the server. Each operation is safe to repeat after a lost reply."""

import json
import os
import time
from collections.abc import AsyncIterable, AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, Literal

import aiohttp
import stamina
import structlog

from laneway.agent.client.ticket import Record, Ticket
from model.errors import Refused
from model.program import PROGRAM

log = structlog.get_logger()

DOCUMENT = "".join(
    Path(__file__).with_name(name).read_text() for name in ("operations.graphql", "ticket.graphql")
)
TOKEN_VARIABLE = "LANEWAY_TOKEN"
REPLY_SECONDS = 60
# The server may hold a call this long, which is less than proxies commonly allow a silent request.
WAIT_SECONDS = 50
FOR_EVER = 1e9
_PASSING = ("UNAVAILABLE", "INTERNAL")


class Unreachable(Refused):
    """The server gave no answer, and may give one later."""


class Unauthorized(Refused):
    """The server wants a token that it was not given."""


class Lease(Record):
    held: bool
    reason: str | None
    seconds: float


class ClaimedJob(Record):
    id: str
    attempts: int
    max_attempts: int


class Claim(Record):
    job: ClaimedJob
    ticket: Ticket
    lease: Lease
    last_summary: str | None


class Report(Record):
    outcome: Literal["REVIEW", "DONE", "BLOCKED", "FAILED", "RELEASED"]
    summary: str | None = None
    reason: Sequence[str] = ()
    needed: Sequence[str] = ()
    error: str | None = None
    exit_code: int | None = None
    output: str | None = None
    retry_after: float = 0


class Client:
    def __init__(self, session: aiohttp.ClientSession, server: str) -> None:
        self._session, self._server = session, server
        self._quiet_until = 0.0

    async def call(self, operation: str, **variables: Any) -> Any:
        """The operation's one field. Raises `Refused`, or `Unreachable`."""
        payload = {"query": DOCUMENT, "operationName": operation, "variables": variables}
        timeout = aiohttp.ClientTimeout(REPLY_SECONDS + variables.get("wait", 0), sock_connect=10)
        try:
            async with self._session.post(
                f"{self._server}/graphql", json=payload, timeout=timeout, allow_redirects=False
            ) as response:
                return answer_in(response.status, await response.read(), self._server)
        except (aiohttp.ClientError, TimeoutError) as error:
            cause = error.strerror if isinstance(error, OSError) else None
            why = cause or type(error).__name__
            raise Unreachable(f"cannot reach the server at {self._server}: {why}") from None

    def retries(self, seconds: float = FOR_EVER) -> AsyncIterable[stamina.Attempt]:
        """Tries of a `call` that wait out an outage."""
        return stamina.retry_context(
            on=self._passing, attempts=None, timeout=seconds, wait_max=2, wait_jitter=0.2
        )

    async def insist(self, operation: str, seconds: float = FOR_EVER, **variables: Any) -> Any:
        async for attempt in self.retries(seconds):
            with attempt:
                answer = await self.call(operation, **variables)
        return answer

    def _passing(self, error: BaseException) -> bool:
        if isinstance(error, Unreachable) and time.monotonic() > self._quiet_until:
            log.warning(f"{error}; trying again")
            self._quiet_until = time.monotonic() + 60
        return isinstance(error, Unreachable)


def answer_in(status: int, body: bytes, server: str) -> Any:
    if status == 401:
        raise Unauthorized(
            f"{server} wants a valid token in {TOKEN_VARIABLE}; make one there with:"
            f" {PROGRAM} token create NAME --role agent"
        )
    if status >= 500 or status in (408, 429):
        raise Unreachable(f"the server at {server} answered with HTTP status {status}")
    try:
        reply = json.loads(body)
        for error in reply.get("errors") or ():
            passing = error.get("extensions", {}).get("code") in _PASSING
            raise (Unreachable if passing else Refused)(error["message"])
        (answer,) = reply["data"].values()
    except (ValueError, KeyError, AttributeError, TypeError):
        raise Refused(
            f"{server} does not answer as Laneway does (HTTP status {status}); check --server"
        ) from None
    return answer


@asynccontextmanager
async def connected(
    server: str, environment: Mapping[str, str] = os.environ
) -> AsyncIterator[Client]:
    token = environment.get(TOKEN_VARIABLE, "").strip()
    if not (token.isascii() and token.isprintable()):
        raise Refused(f"{TOKEN_VARIABLE} is not a token: it has a line break or a strange letter")
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    # Each job keeps a heartbeat waiting, and none may queue behind another.
    async with aiohttp.ClientSession(
        headers=headers, connector=aiohttp.TCPConnector(limit=0)
    ) as session:
        yield Client(session, server)
