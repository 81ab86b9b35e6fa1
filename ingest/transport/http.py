"""Sends a request through the rate gate, with retries. A response parser checks the reply."""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import AbstractAsyncContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from http import HTTPStatus
from typing import Any, Protocol
from urllib.request import getproxies

import aiohttp
import stamina
from yarl import URL

from ingest.errors import (
    CredentialRefused,
    Declined,
    ProviderError,
    RateLimited,
    TimedOut,
    Unavailable,
)
from ingest.transport.credentials import Credential
from ingest.transport.reply import Reply
from model.sync.budget import Budget

ATTEMPTS = 3
TIMEOUT_SECONDS = 60
_TIMEOUT = aiohttp.ClientTimeout(total=TIMEOUT_SECONDS, sock_connect=10)

FileReader = Callable[[aiohttp.ClientResponse], Awaitable[bytes]]

_attempts: ContextVar[int] = ContextVar("attempts", default=ATTEMPTS)


@contextmanager
def without_retries() -> Iterator[None]:
    """Send each request only once, as when probing how far a failure reaches."""
    previous = _attempts.set(1)
    try:
        yield
    finally:
        _attempts.reset(previous)


def provider_session() -> aiohttp.ClientSession:
    """It uses the environment's proxy, and keeps no cookie, since several credentials share it."""
    # To look at the environment, aiohttp would go to a thread and back twice for every request.
    has_proxy = bool(getproxies().keys() & {"http", "https"})
    return aiohttp.ClientSession(trust_env=has_proxy, cookie_jar=aiohttp.DummyCookieJar())


class Gate(Protocol):
    async def admit(self) -> None:
        """Wait until a request may be sent."""
        ...

    async def observe(self, budget: Budget) -> None: ...

    async def shut(self, seconds: float) -> None: ...

    def awaiting_reply(self) -> AbstractAsyncContextManager[None]: ...


@dataclass(frozen=True, slots=True)
class HttpContext:
    """A connection's client is built on these parts."""

    session: aiohttp.ClientSession
    gate: Gate
    backoff_seconds: float = 1
    # Providers' messages name the usual variables; this makes them name the connection's own.
    in_own_names: Callable[[str], str] = str


@dataclass(frozen=True, slots=True)
class ResponseParser:
    """These pure functions read one provider's replies.

    `raise_for_error` raises the error that a reply stands for. Of what it lets pass, a 5xx is
    `Unavailable`, and anything else goes to the caller.
    """

    title: str
    raise_for_error: Callable[[Reply], None]
    budget: Callable[[Reply], Budget | None]


class Http:
    """It waits out rate limits, so its callers never see `RateLimited`."""

    def __init__(
        self, http_context: HttpContext, parser: ResponseParser, credential: Credential
    ) -> None:
        self._http_context = http_context
        self._credential = credential
        self._last_date: datetime | None = None
        self.parser = parser

    async def send(
        self, method: str, url: str | URL, *, repeatable: bool = False, **options: Any
    ) -> Reply:
        """Send a request. `options` are aiohttp's: `params`, `json`, `data` and `headers`.

        Any but a GET is taken for a write, unless it is `repeatable`. A write that may have arrived
        is never sent again, and follows no redirect, which would turn it into a GET.
        """
        if not (repeatable := repeatable or method == "GET"):
            options |= {"allow_redirects": False, "middlewares": (_never_resent,)}
        return await self._send(method, URL(url), options, _attempts.get() if repeatable else 1)

    async def download(self, url: str | URL, most: int, **options: Any) -> bytes:
        """Fetch a file of up to `most` bytes. A redirect to another site gets no credential."""
        return await self._file(url, options, partial(_at_most, most=most))

    async def download_tail(self, url: str | URL, most: int, **options: Any) -> str:
        """Fetch a text of any length as `download` would, and keep its last `most` bytes."""
        body = await self._file(url, options, partial(_tail, most=most))
        return body.decode(errors="replace")

    async def _file(self, url: str | URL, options: Mapping[str, Any], read: FileReader) -> bytes:
        reply = await self._send("GET", URL(url), options, _attempts.get(), read)
        if reply.status != HTTPStatus.OK:
            raise Declined(f"{self.parser.title} answered HTTP {reply.status} for the file")
        return reply.body

    async def _send(
        self,
        method: str,
        url: URL,
        options: Mapping[str, Any],
        attempts: int,
        read_file: FileReader | None = None,
    ) -> Reply:
        wait = self._http_context.backoff_seconds
        async for attempt in stamina.retry_context(
            on=_is_retried,
            attempts=attempts,
            timeout=None,
            wait_initial=wait,
            wait_jitter=wait,
        ):
            with attempt, self._naming_own_variables():
                reply = await self._send_renewing(method, url, options, read_file)
        return reply

    @contextmanager
    def _naming_own_variables(self) -> Iterator[None]:
        try:
            yield
        except ProviderError as error:
            error.args = (self._http_context.in_own_names(str(error)),)
            raise

    async def _send_renewing(
        self, method: str, url: URL, options: Mapping[str, Any], read_file: FileReader | None
    ) -> Reply:
        renewed = False
        while True:
            await self._http_context.gate.admit()
            headers = await self._credential.headers()
            try:
                async with self._http_context.gate.awaiting_reply():
                    reply = await self._exchange(method, url, headers, options, read_file)
                    # A file may hold anything, even what looks like the provider's errors.
                    is_file = read_file and reply.status == HTTPStatus.OK
                    return reply if is_file else await self._checked(reply)
            except RateLimited as limit:
                await self._http_context.gate.shut(limit.seconds)
            except CredentialRefused:
                if renewed or not self._credential.discard(headers):
                    raise
                renewed = True

    async def _exchange(
        self,
        method: str,
        url: URL,
        credential: Mapping[str, str],
        options: Mapping[str, Any],
        read_file: FileReader | None,
    ) -> Reply:
        title, before = self.parser.title, self._last_date
        headers = {"User-Agent": "Laneway", **credential, **options.get("headers", {})}
        try:
            async with self._http_context.session.request(
                method, url, timeout=_TIMEOUT, **{**options, "headers": headers}
            ) as response:
                body = await (read_file(response) if read_file else response.read())
                reply = Reply(response.status, response.headers, body, before)
        # None of these is quoted or chained: aiohttp's messages can hold the request's headers.
        except aiohttp.ConnectionTimeoutError:
            raise TimedOut(f"cannot reach {title} at {url.host}: connecting timed out") from None
        except TimeoutError:
            late = f"{title} at {url.host} did not answer within {TIMEOUT_SECONDS} s"
            raise TimedOut(late) from None
        except aiohttp.ClientConnectorError as error:
            cause = error.os_error.strerror or type(error).__name__
            if "WRONG_VERSION_NUMBER" in cause:
                cause = "it does not speak TLS; if that is meant, begin its address with http://"
            raise Unavailable(f"cannot reach {title} at {url.host}: {cause}") from None
        except aiohttp.ClientError as error:
            cause = type(error).__name__
            raise Unavailable(f"the request to {title} at {url.host} broke: {cause}") from None
        except ValueError:
            raise ProviderError(f"the {title} credential cannot be sent in a header") from None
        self._last_date = reply.date
        return reply

    async def _checked(self, reply: Reply) -> Reply:
        if budget := self.parser.budget(reply):
            await self._http_context.gate.observe(budget)
        self.parser.raise_for_error(reply)
        if reply.status >= 500:
            raise Unavailable(f"{self.parser.title} answered HTTP {reply.status}")
        return reply


async def _never_resent(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """After either of these errors, aiohttp would send a PUT or a DELETE again by itself."""
    try:
        return await send(request)
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError):
        raise aiohttp.ClientConnectionError from None


async def _at_most(response: aiohttp.ClientResponse, most: int) -> bytes:
    body = bytearray()
    async for chunk in response.content.iter_any():
        body += chunk
        if len(body) > most:
            raise Declined(f"the file is larger than {most / 1e6:g} MB")
    return bytes(body)


async def _tail(response: aiohttp.ClientResponse, most: int) -> bytes:
    body = b""
    async for chunk in response.content.iter_any():
        body = (body + chunk)[-most:]
    return body


def _is_retried(error: BaseException) -> bool:
    return isinstance(error, Unavailable) and not isinstance(error, TimedOut)
