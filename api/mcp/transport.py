"""Hands one HTTP request to the SDK's Streamable HTTP transport, which is an ASGI application.

Nothing outlives the request, so any process can answer the next, and a restart loses no session.
"""

from collections.abc import Iterable

import httpx2
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from api.mcp.caller_api import CallerApi
from api.mcp.server import server_for

# The SDK is given only the protocol's own headers, so it never holds a token or a cookie.
_PROTOCOL_HEADERS = (b"accept", b"content-type", b"mcp-")


async def exchange(
    api: CallerApi, headers: Iterable[tuple[bytes, bytes]], body: bytes
) -> tuple[int, bytes]:
    """Return the response's status, and its body, which is JSON or empty."""
    passed = [each for each in headers if each[0].lower().startswith(_PROTOCOL_HEADERS)]
    request = httpx2.Request("POST", "http://laneway/mcp", headers=passed, content=body)
    # Without security settings the SDK leaves Host and Origin to the application's middleware.
    manager = StreamableHTTPSessionManager(server_for(api), json_response=True, stateless=True)
    async with manager.run():
        response = await httpx2.ASGITransport(manager.handle_request).handle_async_request(request)
    return response.status_code, await response.aread()
