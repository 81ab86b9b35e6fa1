"""Sends MCP requests to a running server. Each stands alone, so a restart breaks nothing."""

import json
from dataclasses import dataclass
from typing import Any

import aiohttp
from mcp import MCPError

from laneway.agent.client.api import REPLY_SECONDS, TOKEN_VARIABLE, WAIT_SECONDS
from model.errors import Refused
from model.program import PROGRAM

# The server keeps no session, so it takes requests of this version without a handshake.
_HEADERS = {"Accept": "application/json", "MCP-Protocol-Version": "2025-11-25"}
_TIMEOUT = aiohttp.ClientTimeout(WAIT_SECONDS + REPLY_SECONDS, sock_connect=5)


@dataclass(frozen=True, slots=True)
class RemoteServer:
    session: aiohttp.ClientSession
    url: str

    async def request(self, method: str, **params: Any) -> Any:
        """Return the result. Raise `MCPError` for the server's own error, or else `Refused`."""
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        try:
            async with self.session.post(
                f"{self.url}/mcp",
                json=message,
                headers=_HEADERS,
                timeout=_TIMEOUT,
                allow_redirects=False,
            ) as response:
                return self._result_of(response.status, await response.read())
        except aiohttp.ClientConnectorCertificateError as error:
            why = error.certificate_error
            raise Refused(f"the certificate of {self.url} is not trusted: {why}") from None
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            raise Refused(
                f"cannot reach Laneway at {self.url}: {error.strerror or 'it does not answer'};"
                f" start it with `{PROGRAM} serve`, or give its address with --server"
            ) from None
        except (aiohttp.ClientError, TimeoutError):
            raise Refused(
                f"Laneway at {self.url} gave no answer, as when it restarts. Repeat a read; a write"
                " may have been queued, so look at the item first"
            ) from None

    def _result_of(self, status: int, body: bytes) -> Any:
        if status == 401:
            raise Refused(
                f"Laneway at {self.url} wants a valid token in {TOKEN_VARIABLE}; make one there"
                f" with: {PROGRAM} token create NAME --role member"
            )
        try:
            reply = json.loads(body)
        except ValueError:
            reply = None
        match reply:
            case {"jsonrpc": _, "result": result}:
                return result
            case {"error": {"code": int(code), "message": str(message)}}:
                raise MCPError(code, message)
            case {"error": str(message)}:
                raise Refused(f"Laneway at {self.url} refused the request: {message}")
        if status >= 500:
            raise Refused(f"{self.url} answered with HTTP status {status}; try again soon")
        raise Refused(
            f"{self.url} does not serve MCP as Laneway does (HTTP status {status}); check --server"
        )
