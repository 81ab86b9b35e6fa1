"""Calls the server's GraphQL API. Each operation is safe to repeat after a lost reply."""

import json
import os
import time
from collections.abc import AsyncIterable, AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any, Literal

import aiohttp
import stamina
import structlog

from laneway.agent.client.ticket import ApiModel, Ticket
from model.errors import Refused
from model.program import PROGRAM

log = structlog.get_logger()

DOCUMENT = "".join(
    Path(__file__).with_name(name).read_text() for name in ("operations.graphql", "ticket.graphql")
)
TOKEN_VARIABLE = "LANEWAY_TOKEN"
REPLY_SECONDS = 60
DOWNLOAD_SECONDS = 180
# The server may hold a call this long, which is less than proxies commonly allow a silent request.
WAIT_SECONDS = 50
NO_TIME_LIMIT = 1e9
_TRANSIENT_CODES = ("UNAVAILABLE", "INTERNAL")


class ServerUnreachable(Refused):
    """The server gave no answer, and may give one later."""


class Unauthorized(Refused):
    """The server wants an API token that it was not given."""


class LeaseStatus(ApiModel):
    held: bool
    reason: str | None
    seconds: float


class Job(ApiModel):
    id: str
    attempts: int
    max_attempts: int


class JobClaim(ApiModel):
    job: Job
    ticket: Ticket
    lease: LeaseStatus
    last_summary: str | None
    # The run may cost this many dollars, by the tighter of the ticket's and the agent's budgets.
    budget_left: float | None = None


class Usage(ApiModel, serialize_by_alias=True):
    """None is unknown, never zero. Input tokens include those read from or written to a cache."""

    cost_usd: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None


class PublishTarget(ApiModel):
    refusal: str | None = None
    is_public: bool = True


class Push(ApiModel, serialize_by_alias=True):
    remote: str
    branch: str
    base: str
    head: str


class Report(ApiModel, serialize_by_alias=True):
    outcome: Literal["REVIEW", "DONE", "BLOCKED", "FAILED", "RELEASED"]
    summary: str | None = None
    reason: Sequence[str] = ()
    needed: Sequence[str] = ()
    error: str | None = None
    exit_code: int | None = None
    output: str | None = None
    retry_after: float = 0
    usage: Usage | None = None
    push: Push | None = None


class ApiClient:
    def __init__(self, session: aiohttp.ClientSession, server: str) -> None:
        self._session, self._server = session, server
        self._quiet_until = 0.0

    async def call(self, operation: str, **variables: Any) -> Any:
        """Return the operation's one field. Raise `Refused`, or `ServerUnreachable`."""
        payload = {"query": DOCUMENT, "operationName": operation, "variables": variables}
        timeout = aiohttp.ClientTimeout(REPLY_SECONDS + variables.get("wait", 0), sock_connect=10)
        with self._reaching():
            async with self._session.post(
                f"{self._server}/graphql", json=payload, timeout=timeout, allow_redirects=False
            ) as response:
                return parse_response(response.status, await response.read(), self._server)

    async def download(self, path: str) -> bytes:
        """Fetch a ticket's file. Raise `Refused` or `ServerUnreachable`, after a few tries."""
        async for attempt in stamina.retry_context(on=ServerUnreachable, attempts=3, timeout=None):
            with attempt:
                body = await self._get(path)
        return body

    async def _get(self, path: str) -> bytes:
        timeout = aiohttp.ClientTimeout(DOWNLOAD_SECONDS, sock_connect=10)
        with self._reaching():
            async with self._session.get(
                f"{self._server}{path}", timeout=timeout, allow_redirects=False
            ) as response:
                body = await response.read()
        if response.status != 200:
            parse_response(response.status, body, self._server)
        return body

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except (aiohttp.ClientError, TimeoutError) as error:
            cause = error.strerror if isinstance(error, OSError) else None
            why = cause or type(error).__name__
            raise ServerUnreachable(f"cannot reach the server at {self._server}: {why}") from None

    def retries(self, seconds: float = NO_TIME_LIMIT) -> AsyncIterable[stamina.Attempt]:
        """Yield tries for a `call`, to wait out an outage."""
        return stamina.retry_context(
            on=self._should_retry, attempts=None, timeout=seconds, wait_max=2, wait_jitter=0.2
        )

    async def call_with_retries(
        self, operation: str, seconds: float = NO_TIME_LIMIT, **variables: Any
    ) -> Any:
        async for attempt in self.retries(seconds):
            with attempt:
                field = await self.call(operation, **variables)
        return field

    def _should_retry(self, error: BaseException) -> bool:
        if isinstance(error, ServerUnreachable) and time.monotonic() > self._quiet_until:
            log.warning(f"{error}; trying again")
            self._quiet_until = time.monotonic() + 60
        return isinstance(error, ServerUnreachable)


def parse_response(status: int, body: bytes, server: str) -> Any:
    if status == 401:
        raise Unauthorized(
            f"{server} wants a valid token in {TOKEN_VARIABLE}; make one there with:"
            f" {PROGRAM} token create NAME --role agent"
        )
    if status >= 500 or status in (408, 429):
        raise ServerUnreachable(f"the server at {server} answered with HTTP status {status}")
    try:
        reply = json.loads(body)
        for error in reply.get("errors") or ():
            is_transient = error.get("extensions", {}).get("code") in _TRANSIENT_CODES
            raise (ServerUnreachable if is_transient else Refused)(error["message"])
        (field,) = reply["data"].values()
    except (ValueError, KeyError, AttributeError, TypeError):
        raise Refused(
            f"{server} does not answer as Laneway does (HTTP status {status}); check --server"
        ) from None
    return field


def token_headers(environment: Mapping[str, str] = os.environ) -> dict[str, str]:
    token = environment.get(TOKEN_VARIABLE, "").strip()
    if not (token.isascii() and token.isprintable()):
        raise Refused(f"{TOKEN_VARIABLE} is not a token: it has a line break or a strange letter")
    return {"Authorization": f"Bearer {token}"} if token else {}


@asynccontextmanager
async def connected(
    server: str, environment: Mapping[str, str] = os.environ
) -> AsyncIterator[ApiClient]:
    headers = token_headers(environment)
    # Each job keeps a heartbeat waiting, and none may queue behind another.
    async with aiohttp.ClientSession(
        headers=headers, connector=aiohttp.TCPConnector(limit=0)
    ) as session:
        yield ApiClient(session, server)
