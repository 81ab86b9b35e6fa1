"""Makes one try at sending a notification, and says what came of it without naming the address."""

import asyncio
import os
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

import aiohttp

from ingest.notifications.destination import Destination, Request
from model.notifications.outcomes import Try

_HEADERS = {"Content-Type": "application/json", "User-Agent": "Laneway"}
# Slack names its errors so. Any other body may quote the address.
_ERROR_CODE = re.compile(rb"[a-z]+(?:_[a-z]+){1,6}")
_LONGEST_CODE = 60


async def post(destination: Destination, request: Request, within: timedelta) -> Try:
    """Each try has a connection of its own: one that had idled could break with no word of why."""
    seconds = within.total_seconds()
    limits = aiohttp.ClientTimeout(total=seconds, connect=seconds / 3)
    try:
        async with (
            aiohttp.ClientSession(trust_env=True, timeout=limits) as session,
            session.post(
                destination.url,
                data=request.body,
                headers={**_HEADERS, **request.headers},
                allow_redirects=False,
            ) as response,
        ):
            return await _answered(destination, response)
    # None of these is quoted: aiohttp's messages hold the address.
    except aiohttp.ConnectionTimeoutError:
        return _unreached(destination, "connecting timed out")
    except aiohttp.ClientConnectorDNSError:
        return _unreached(destination, "its host's name is not known")
    except aiohttp.ClientSSLError:
        return _unreached(destination, "TLS failed, as with a certificate that is not trusted")
    except aiohttp.ClientConnectorError as error:
        return _unreached(destination, os.strerror(error.errno) if error.errno else "no connection")
    except aiohttp.ClientHttpProxyError as error:
        return _unreached(destination, f"the proxy answered HTTP {error.status}")
    except TimeoutError:
        return Try(f"{destination.name} did not answer within {seconds:g} s")
    except aiohttp.ClientError as error:
        return Try(f"the request to {destination.name} broke ({type(error).__name__})")


def _unreached(destination: Destination, why: str) -> Try:
    return Try(f"cannot reach {destination.name}: {why}", was_sent=False)


async def _answered(destination: Destination, response: aiohttp.ClientResponse) -> Try:
    what = f"{destination.name} answered HTTP {response.status}"
    if not response.ok:
        # The status stands, whatever becomes of the body.
        with suppress(aiohttp.ClientError, TimeoutError):
            body = await asyncio.wait_for(response.content.read(_LONGEST_CODE + 1), 1)
            if _ERROR_CODE.fullmatch(body) and body.decode() not in str(destination.url):
                what += f" ({body.decode()})"
    return Try(what, response.status, retry_after=_retry_after(response.headers.get("Retry-After")))


def _retry_after(header: str | None) -> timedelta | None:
    """The header has seconds, or a date."""
    with suppress(TypeError, ValueError, OverflowError):
        if header and header.strip().isdigit():
            return timedelta(seconds=int(header))
        return parsedate_to_datetime(header or "") - datetime.now(UTC)
    return None
